/* A module that puts one frame on the stack. bench/operations loads many copies of it. */
void relay(void (*function)(void *), void *argument) {
    function(argument);
    __asm__ volatile(""); /* no tail call */
}
