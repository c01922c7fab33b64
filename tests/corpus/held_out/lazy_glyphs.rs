//! Rasterizes a second font once, five seconds in, beside a level cache of shaped lines.
//! Leaks: none
#[path = "../corpus.rs"]
mod corpus;
use corpus::{consume, ticks, Random};
use std::collections::BTreeMap;

#[inline(never)]
fn rasterize(random: &mut Random) -> Vec<Vec<u8>> {
    (0..8000)
        .map(|_| vec![1; random.between(500, 3000)])
        .collect()
}

#[inline(never)]
fn shape_line(lines: &mut BTreeMap<usize, Vec<u16>>, id: usize, length: usize) {
    lines.insert(id, vec![1; length]);
    lines.remove(&id.wrapping_sub(7000));
}

fn main() {
    let mut random = Random(34);
    let (mut fonts, mut lines) = (Vec::new(), BTreeMap::new());
    for tick in ticks() {
        if tick == 0 || tick == 500 {
            fonts.push(rasterize(&mut random));
        }
        for id in tick * 80..(tick + 1) * 80 {
            shape_line(&mut lines, id, random.between(100, 1500));
        }
    }
    consume(&fonts);
}
