//! Keeps eight shards of 6 to 10 MB, and rebuilds one of them about every second.
//! Leaks: none
#[path = "../corpus.rs"]
mod corpus;
use corpus::{consume, ticks, Random};

#[inline(never)]
fn rebuild(shard: &mut Vec<u8>, size: usize) {
    *shard = vec![1; size];
    consume(shard);
}

#[inline(never)]
fn search(shard: &[u8]) {
    consume(&shard[..30_000].to_vec());
}

fn main() {
    let mut random = Random(33);
    let mut shards = vec![Vec::new(); 8];
    for tick in ticks() {
        for shard in &mut shards {
            if shard.is_empty() || random.below(800) == 0 {
                rebuild(shard, random.between(6_000_000, 10_000_000));
            }
        }
        search(&shards[tick % 8]);
    }
}
