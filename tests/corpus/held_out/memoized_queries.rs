//! Memoizes queries by a key that has the time in it, so that no answer is ever used again.
//! Leaks: *::answer
#[path = "../corpus.rs"]
mod corpus;
use corpus::{ticks, Random};
use std::collections::{HashMap, VecDeque};

#[inline(never)]
fn answer(memo: &mut HashMap<String, Vec<u32>>, time: usize, user: usize) -> usize {
    let rows = memo.entry(format!("user={user}&time={time}")).or_default();
    rows.resize(user % 40 + 1, 7);
    rows.len()
}

#[inline(never)]
fn log_reply(recent: &mut VecDeque<String>, rows: usize) {
    recent.push_front("row ".repeat(rows * 40));
    recent.truncate(9000);
}

fn main() {
    let mut random = Random(21);
    let (mut memo, mut recent) = (HashMap::new(), VecDeque::new());
    for tick in ticks() {
        for _ in 0..100 {
            log_reply(&mut recent, answer(&mut memo, tick, random.below(100_000)));
        }
    }
}
