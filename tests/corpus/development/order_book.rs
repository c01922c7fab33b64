//! Filled orders leave a BTreeMap, but cancelled ones are only marked.
//! Leaks: *::place
#[path = "../corpus.rs"]
mod corpus;
use corpus::{ticks, Random};
use std::collections::BTreeMap;

struct Order {
    cancelled: bool,
    _note: String,
}

#[derive(Default)]
struct Book {
    orders: BTreeMap<usize, Order>,
}

impl Book {
    #[inline(never)]
    fn place(&mut self, id: usize, note: usize) {
        let order = Order {
            cancelled: false,
            _note: "n".repeat(note),
        };
        self.orders.insert(id, order);
    }

    fn settle(&mut self, id: usize, filled: bool) {
        if filled {
            self.orders.remove(&id);
        } else if let Some(order) = self.orders.get_mut(&id) {
            order.cancelled = true;
        }
    }
}

fn main() {
    const OPEN: usize = 12_000;
    let mut random = Random(3);
    let mut book = Book::default();
    for tick in ticks() {
        for id in tick * 150..(tick + 1) * 150 {
            book.place(id, random.between(200, 800));
            if id >= OPEN {
                book.settle(id - OPEN, random.below(4) != 0);
            }
        }
    }
}
