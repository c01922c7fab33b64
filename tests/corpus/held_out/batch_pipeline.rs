//! One thread gathers records into batches of uneven length, and another writes each out.
//! Leaks: none
//! Threads: yes
#[path = "../corpus.rs"]
mod corpus;
use corpus::{consume, rest, ticks, Random};
use std::{mem, sync::mpsc, thread};

#[inline(never)]
fn gather(batch: &mut Vec<String>, random: &mut Random) {
    for _ in 0..120 {
        batch.push("r".repeat(random.between(200, 1800)));
    }
}

fn main() {
    let (sender, receiver) = mpsc::channel::<Vec<String>>();
    let writer = thread::spawn(move || {
        for batch in receiver {
            for part in batch.chunks(400) {
                consume(&part);
                rest();
            }
        }
    });
    let mut random = Random(32);
    let (mut batch, mut due) = (Vec::new(), 80);
    for tick in ticks() {
        gather(&mut batch, &mut random);
        if tick == due {
            sender.send(mem::take(&mut batch)).unwrap();
            due += random.between(50, 140);
        }
    }
    drop(sender);
    writer.join().unwrap();
}
