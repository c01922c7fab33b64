/* Built twice, with ENTRY set to two names of one length, so that the loader puts the two plug-ins
 * at the same address one after the other. */
void ENTRY(void (*function)(void)) {
    function();
    __asm__ volatile("" ::: "memory");
}
