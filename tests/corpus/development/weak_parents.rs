//! Keeps the last 500 parsed trees, whose children point to their parent with Weak.
//! Leaks: none
#[path = "../corpus.rs"]
mod corpus;
use corpus::{ticks, Random};
use std::collections::VecDeque;
use std::rc::{Rc, Weak};

struct Tree {
    _leaves: Vec<(Weak<Tree>, String)>,
}

#[inline(never)]
fn parse_tree(random: &mut Random) -> Rc<Tree> {
    Rc::new_cyclic(|tree| {
        let mut leaves = Vec::new();
        for _ in 0..random.heavy_tailed(8, 2000) {
            leaves.push((tree.clone(), "t".repeat(random.between(100, 700))));
        }
        Tree { _leaves: leaves }
    })
}

fn main() {
    let mut random = Random(15);
    let mut trees = VecDeque::new();
    for _ in ticks() {
        for _ in 0..6 {
            trees.push_front(parse_tree(&mut random));
        }
        trees.truncate(500);
    }
}
