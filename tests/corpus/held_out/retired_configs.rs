//! Each reload, twice a second, moves the old configuration to a list that is never emptied.
//! Leaks: *::read_config
#[path = "../corpus.rs"]
mod corpus;
use corpus::{consume, ticks, Random};
use std::{collections::BTreeMap, mem, sync::Arc};

type Config = BTreeMap<usize, String>;

#[inline(never)]
fn read_config(random: &mut Random) -> Arc<Config> {
    let mut config = Config::new();
    for key in 0..4000 {
        config.insert(key, "c".repeat(random.between(50, 450)));
    }
    Arc::new(config)
}

#[inline(never)]
fn look_up(config: &Config, key: usize) {
    consume(&config[&key].repeat(10));
}

fn main() {
    let mut random = Random(23);
    let mut current = read_config(&mut random);
    let mut retired = Vec::new();
    for tick in ticks() {
        if tick % 50 == 49 {
            retired.push(mem::replace(&mut current, read_config(&mut random)));
        }
        for _ in 0..20 {
            look_up(&current, random.below(4000));
        }
    }
    consume(&retired);
}
