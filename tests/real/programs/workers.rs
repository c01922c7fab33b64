//! Threads that share a lock and keep 20 MB, a panic that unwinds, and a child process.
use std::process::{exit, Command};
use std::sync::Mutex;
use std::{panic, thread};

static KEPT: Mutex<Vec<Vec<u8>>> = Mutex::new(Vec::new());

#[inline(never)]
fn keep_pages() {
    for _ in 0..5000 {
        KEPT.lock().unwrap().push(vec![1; 1000]);
    }
}

fn main() {
    let workers: Vec<_> = (0..4).map(|_| thread::spawn(keep_pages)).collect();
    for worker in workers {
        worker.join().unwrap();
    }
    panic::set_hook(Box::new(|_| println!("panicked")));
    assert!(panic::catch_unwind(|| panic!()).is_err());
    Command::new("echo").arg("child").status().unwrap();
    println!("{}", KEPT.lock().unwrap().len());
    exit(3);
}
