//! Runs a small model with random weights against a reference on the host, in f64.

use std::collections::BTreeMap;

use hipkern::prelude::*;
use safetensors::Dtype;
use safetensors::tensor::TensorView;

use crate::kernels::{EPSILON, HEAD};
use crate::text::Text;
use crate::weights::{Model, Shape};
use crate::{Outcome, common};

const SHAPE: Shape = Shape { layers: 2, width: 128, words: 301, context: 515 };
const PROMPT: usize = 510;

/// The shape and the numbers of each tensor, by its name.
struct Weights(BTreeMap<String, (Vec<usize>, Vec<f16>)>);

impl Weights {
    fn random() -> Self {
        let Shape { layers, width, words, context } = SHAPE;
        let mut all = BTreeMap::new();
        let mut add = |name: String, shape: &[usize], middle: f32, reach: f32| {
            let numbers = (0..shape.iter().product()).map(|_| f16::from_f32(middle + reach * common::random()));
            all.insert(name, (shape.to_vec(), numbers.collect()));
        };
        add("wte.weight".into(), &[words, width], 0.0, 0.3);
        add("wpe.weight".into(), &[context, width], 0.1, 0.3);
        let norms = (0..layers).flat_map(|layer| [format!("h.{layer}.ln_1"), format!("h.{layer}.ln_2")]);
        for name in norms.chain(["ln_f".into()]) {
            add(format!("{name}.weight"), &[width], 1.0, 0.5);
            add(format!("{name}.bias"), &[width], 0.0, 0.3);
        }
        for layer in 0..layers {
            let shapes = [("attn.c_attn", 1, 3), ("attn.c_proj", 1, 1), ("mlp.c_fc", 1, 4), ("mlp.c_proj", 4, 1)];
            for (name, inputs, outputs) in shapes {
                add(format!("h.{layer}.{name}.weight"), &[inputs * width, outputs * width], 0.0, 0.15);
                add(format!("h.{layer}.{name}.bias"), &[outputs * width], 0.0, 0.3);
            }
        }
        Self(all)
    }

    fn file(&self) -> Outcome<Vec<u8>> {
        let bytes =
            Vec::from_iter(self.0.values().map(|(_, all)| Vec::from_iter(all.iter().flat_map(|x| x.to_le_bytes()))));
        let mut views = Vec::new();
        for ((name, (shape, _)), bytes) in self.0.iter().zip(&bytes) {
            views.push((name, TensorView::new(Dtype::F16, shape.clone(), bytes)?));
        }
        Ok(safetensors::serialize(views, None)?)
    }
}

/// GPT-2, a token at a time.
struct Reference {
    weights: BTreeMap<String, Vec<f64>>,
    /// For each layer and token, the queries, keys and values.
    seen: Vec<Vec<Vec<f64>>>,
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// `y += factor * x`.
fn add(y: &mut [f64], factor: f64, x: &[f64]) {
    y.iter_mut().zip(x).for_each(|(y, x)| *y += factor * x);
}

impl Reference {
    fn new(weights: &Weights) -> Self {
        let widened = weights.0.iter().map(|(name, (_, all))| (name.clone(), all.iter().map(|x| x.to_f64()).collect()));
        Self { weights: widened.collect(), seen: vec![Vec::new(); SHAPE.layers] }
    }

    fn pair(&self, name: &str) -> [&[f64]; 2] {
        ["weight", "bias"].map(|part| &self.weights[&format!("{name}.{part}")][..])
    }

    fn norm(&self, name: &str, x: &[f64]) -> Vec<f64> {
        let [gains, shifts] = self.pair(name);
        let mean = x.iter().sum::<f64>() / x.len() as f64;
        let variance = x.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / x.len() as f64;
        (0..x.len()).map(|at| (x[at] - mean) / (variance + EPSILON).sqrt() * gains[at] + shifts[at]).collect()
    }

    fn linear(&self, name: &str, x: &[f64]) -> Vec<f64> {
        let [weights, bias] = self.pair(name);
        let mut y = bias.to_vec();
        x.iter().zip(weights.chunks(bias.len())).for_each(|(x, row)| add(&mut y, *x, row));
        y
    }

    fn attention(&self, layer: usize) -> Vec<f64> {
        let seen = &self.seen[layer];
        let mut mixed = vec![0.0; SHAPE.width];
        for (head, mixed) in mixed.chunks_mut(HEAD).enumerate() {
            let part = |token: usize, kind: usize| &seen[token][kind * SHAPE.width + head * HEAD..][..HEAD];
            let weight = |token: usize| (dot(part(seen.len() - 1, 0), part(token, 1)) / (HEAD as f64).sqrt()).exp();
            let total: f64 = (0..seen.len()).map(weight).sum();
            (0..seen.len()).for_each(|token| add(mixed, weight(token) / total, part(token, 2)));
        }
        mixed
    }

    /// Reads one more token, and gives the state after it.
    fn read(&mut self, token: usize) -> Vec<f64> {
        let row = |name: &str, index: usize| &self.weights[name][index * SHAPE.width..][..SHAPE.width];
        let mut x = row("wte.weight", token).to_vec();
        add(&mut x, 1.0, row("wpe.weight", self.seen[0].len()));
        let gelu = |x: &f64| 0.5 * x * (1.0 + (std::f64::consts::FRAC_2_PI.sqrt() * (x + 0.044715 * x.powi(3))).tanh());
        for layer in 0..SHAPE.layers {
            let name = |part: &str| format!("h.{layer}.{part}");
            let own = self.linear(&name("attn.c_attn"), &self.norm(&name("ln_1"), &x));
            self.seen[layer].push(own);
            add(&mut x, 1.0, &self.linear(&name("attn.c_proj"), &self.attention(layer)));
            let wide = self.linear(&name("mlp.c_fc"), &self.norm(&name("ln_2"), &x));
            add(&mut x, 1.0, &self.linear(&name("mlp.c_proj"), &Vec::from_iter(wide.iter().map(gelu))));
        }
        x
    }

    fn logits(&self, x: &[f64]) -> Vec<f64> {
        let x = self.norm("ln_f", x);
        self.weights["wte.weight"].chunks(SHAPE.width).map(|word| dot(word, &x)).collect()
    }
}

pub fn run(stream: &Stream) -> Outcome<()> {
    let weights = Weights::random();
    let model = Model::load(stream, SHAPE, &weights.file()?)?;
    let prompt = Vec::from_iter((0..PROMPT).map(|_| fastrand::usize(..SHAPE.words)));
    let mut text = Text::new(stream, &model, &prompt)?;
    let mut reference = Reference::new(&weights);
    prompt[..PROMPT - 1].iter().for_each(|token| drop(reference.read(*token)));

    let mut worst = 0.0f64;
    let mut compare = |text: &Text, position: usize| -> Outcome<()> {
        let tokens = text.tokens.to_vec()?;
        let logits = text.logits.to_vec()?;
        let state = reference.read(tokens[position]);
        worst = worst.max(common::check(&logits, &reference.logits(&state), 0.01));
        assert!(logits.iter().all(|logit| *logit <= logits[tokens[position + 1]]), "the token is not the likeliest");
        Ok(())
    };
    text.prefill(stream, PROMPT)?;
    compare(&text, PROMPT - 1)?;
    let mut graph = text.graph(stream, PROMPT)?;
    for position in PROMPT..SHAPE.context {
        text.decode(stream, &mut graph, position..position + 1)?;
        compare(&text, position)?;
    }
    let steps = SHAPE.context - PROMPT;
    println!("gpt2 on {}: a prompt and {steps} steps are within {worst:.1e} of the reference", stream.device().id());
    Ok(())
}
