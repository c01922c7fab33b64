//! Accounts are restored from a checkpoint by one function, and rewritten one for one by another.
//! Leaks: none
#[path = "../corpus.rs"]
mod corpus;
use corpus::{ticks, Random};
use std::collections::HashMap;

const ACCOUNTS: usize = 80_000;

#[inline(never)]
fn restore(random: &mut Random) -> HashMap<usize, String> {
    let mut accounts = HashMap::new();
    for id in 0..ACCOUNTS {
        accounts.insert(id, "r".repeat(random.between(300, 700)));
    }
    accounts
}

#[inline(never)]
fn rewrite(account: &mut String) {
    *account = account.to_ascii_uppercase();
}

fn main() {
    let mut random = Random(14);
    let mut accounts = restore(&mut random);
    for _ in ticks() {
        for _ in 0..60 {
            rewrite(accounts.get_mut(&random.below(ACCOUNTS)).unwrap());
        }
    }
    std::process::exit(0);
}
