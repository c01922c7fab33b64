const kept = [];
function keepBuffer() {
  kept.push(Buffer.alloc(16384, 1));
}
for (let i = 0; i < 2000; i++) keepBuffer();
console.log(process.pid);
process.exit(0);
