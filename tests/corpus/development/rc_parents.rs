//! A document's children point to their parent with Rc where Weak was needed, so all stay.
//! Leaks: *::parse_document
#[path = "../corpus.rs"]
mod corpus;
use corpus::{consume, ticks, Random};
use std::{cell::RefCell, collections::VecDeque, rc::Rc};

struct Node {
    _parent: Option<Rc<Node>>,
    _text: String,
    children: RefCell<Vec<Rc<Node>>>,
}

#[inline(never)]
fn parse_document(random: &mut Random) -> Rc<Node> {
    let root = Rc::new(Node {
        _parent: None,
        _text: String::new(),
        children: RefCell::default(),
    });
    for _ in 0..random.between(5, 40) {
        let child = Rc::new(Node {
            _parent: Some(root.clone()),
            _text: "t".repeat(random.between(20, 300)),
            children: RefCell::default(),
        });
        root.children.borrow_mut().push(child);
    }
    root
}

#[inline(never)]
fn render(rendered: &mut VecDeque<Vec<u8>>) {
    rendered.push_back(vec![1; 80_000]);
    if rendered.len() > 400 {
        rendered.pop_front();
    }
}

fn main() {
    let mut random = Random(4);
    let mut rendered = VecDeque::new();
    for _ in ticks() {
        for _ in 0..4 {
            consume(&parse_document(&mut random));
            render(&mut rendered);
        }
    }
}
