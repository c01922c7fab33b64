//! Gives each new model a static lifetime with Box::leak: 6 MB every 0.8 seconds.
//! Leaks: *::load_model
//! From: 6 s
#[path = "../corpus.rs"]
mod corpus;
use corpus::{consume, ticks};

#[inline(never)]
fn load_model(version: usize) -> &'static [f32] {
    Box::leak(vec![version as f32 + 1.0; 1_500_000].into_boxed_slice())
}

#[inline(never)]
fn predict(model: &[f32]) {
    consume(&model);
    consume(&model[..5000].to_vec());
}

fn main() {
    let mut model = load_model(0);
    for tick in ticks() {
        if tick % 80 == 79 {
            model = load_model(tick);
        }
        predict(model);
    }
}
