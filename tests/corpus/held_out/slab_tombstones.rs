//! A slab only appends, and entities that die are marked but keep their slot and their name.
//! Leaks: *::spawn
#[path = "../corpus.rs"]
mod corpus;
use corpus::{consume, ticks, Random};

struct Entity {
    alive: bool,
    _name: String,
    _transform: [f32; 24],
}

#[inline(never)]
fn spawn(slab: &mut Vec<Entity>) {
    slab.push(Entity {
        alive: true,
        _name: format!("entity-{:040}", slab.len()),
        _transform: [0.0; 24],
    });
}

#[inline(never)]
fn stream_terrain(chunks: &mut Vec<Vec<u8>>, random: &mut Random) {
    chunks.push(vec![1; random.between(100_000, 200_000)]);
    if chunks.len() > 300 {
        chunks.swap_remove(random.below(300));
    }
}

fn main() {
    let mut random = Random(24);
    let (mut slab, mut chunks) = (Vec::new(), Vec::new());
    for _ in ticks() {
        for _ in 0..100 {
            spawn(&mut slab);
            let victim = random.below(slab.len());
            slab[victim].alive = false;
        }
        for _ in 0..3 {
            stream_terrain(&mut chunks, &mut random);
        }
    }
    consume(&slab);
}
