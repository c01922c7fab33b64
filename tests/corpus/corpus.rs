//! What the corpus's Rust programs share: a pace that never reads the clock, and random numbers
//! that are the same in every run.
#![allow(dead_code)]

use std::{env, ptr, thread, time::Duration};

pub const TICKS_PER_S: usize = 100;

pub fn length_in_ticks() -> usize {
    let seconds = env::args()
        .nth(1)
        .and_then(|text| text.parse::<usize>().ok());
    seconds.expect("the one argument is a length in seconds") * TICKS_PER_S
}

pub fn rest() {
    thread::sleep(Duration::from_secs(1) / TICKS_PER_S as u32);
}

pub fn ticks() -> impl Iterator<Item = usize> {
    (0..length_in_ticks()).inspect(|_| rest())
}

/// Keeps the compiler from removing an allocation that nothing reads.
pub fn consume<T>(value: &T) {
    // SAFETY: it reads a local. `hint::black_box` is too new for Rust 1.63.
    unsafe { ptr::read_volatile(&value) };
}

pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005);
        self.0 = self.0.wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % limit
    }

    pub fn between(&mut self, least: usize, most: usize) -> usize {
        least + self.below(most - least + 1)
    }

    /// Each doubling is half as likely, so that every size class has about as many bytes.
    pub fn heavy_tailed(&mut self, least: usize, most: usize) -> usize {
        let mut size = least;
        while size * 4 <= most && self.below(2) == 1 {
            size *= 2;
        }
        self.between(size, size * 2)
    }
}
