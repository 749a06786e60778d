//! Reads a model's folder, as the Hugging Face hub has it, onto a device.

use std::path::Path;

use hipkern::prelude::*;
use safetensors::{Dtype, SafeTensors};
use serde_json::{Value, json};

use crate::Outcome;
use crate::kernels::{EPSILON, HEAD, MOST_WIDTH, narrow};

#[derive(Clone, Copy)]
pub struct Shape {
    pub layers: usize,
    pub width: usize,
    pub words: usize,
    /// The most tokens.
    pub context: usize,
}

pub struct Linear {
    /// A row for each output.
    pub weights: Buffer<f16>,
    pub bias: Buffer<f32>,
}

pub struct Layer {
    /// Each has its gains and then its shifts.
    pub norms: [Buffer<f32>; 2],
    pub attention_in: Linear,
    pub attention_out: Linear,
    pub up: Linear,
    pub down: Linear,
}

pub struct Model {
    pub shape: Shape,
    /// Its rows also embed the tokens.
    pub head: Linear,
    pub places: Buffer<f32>,
    pub layers: Vec<Layer>,
    pub norm: Buffer<f32>,
}

pub fn read(folder: &Path, name: &str) -> Outcome<Vec<u8>> {
    let path = folder.join(name);
    Ok(std::fs::read(&path).map_err(|why| format!("cannot read {}: {why}", path.display()))?)
}

impl Shape {
    /// That in the text of a `config.json`, if the kernels can run the model.
    pub fn parse(text: &[u8]) -> Outcome<Self> {
        let config: Value = serde_json::from_slice(text).map_err(|why| format!("config.json is no JSON: {why}"))?;
        let number = |name: &str| match config[name].as_u64() {
            Some(number @ 1..) => Ok(number as usize),
            _ => Err(format!("config.json has no positive `{name}`; is it a GPT-2's?")),
        };
        let width = number("n_embd")?;
        let needed = [
            ("n_head", json!(width / HEAD)),
            ("activation_function", json!("gelu_new")),
            ("layer_norm_epsilon", json!(EPSILON)),
            ("scale_attn_weights", json!(true)),
            ("scale_attn_by_inverse_layer_idx", json!(false)),
            ("tie_word_embeddings", json!(true)),
        ];
        if let Some((name, value)) =
            needed.iter().find(|(name, value)| config.get(name).is_some_and(|own| own != value))
        {
            return Err(format!("config.json has `{name}` = {}, and this example needs {value}", config[name]).into());
        }
        if width % HEAD != 0 || width > MOST_WIDTH {
            return Err(
                format!("the model's width is {width}, and must be a multiple of {HEAD} up to {MOST_WIDTH}").into()
            );
        }
        Ok(Self { layers: number("n_layer")?, width, words: number("vocab_size")?, context: number("n_positions")? })
    }
}

fn numbers(file: &SafeTensors, name: &str, shape: &[usize]) -> Outcome<Vec<f32>> {
    let tensor = file.tensor(name).or_else(|_| file.tensor(&format!("transformer.{name}")));
    let tensor = tensor.map_err(|_| format!("model.safetensors has no `{name}`; is it a GPT-2's?"))?;
    if tensor.shape() != shape {
        return Err(format!("`{name}` has the shape {:?}, and by config.json {shape:?}", tensor.shape()).into());
    }
    let bytes = tensor.data();
    Ok(match tensor.dtype() {
        Dtype::F32 => bytes.as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes)).collect(),
        Dtype::F16 => bytes.as_chunks().0.iter().map(|bytes| f16::from_le_bytes(*bytes).to_f32()).collect(),
        Dtype::BF16 => bytes.as_chunks().0.iter().map(|bytes| bf16::from_le_bytes(*bytes).to_f32()).collect(),
        other => return Err(format!("`{name}` is in {other}, and this example reads F32, F16 and BF16").into()),
    })
}

impl Model {
    pub fn load(stream: &Stream, shape: Shape, bytes: &[u8]) -> Outcome<Self> {
        let file = SafeTensors::deserialize(bytes).map_err(|why| format!("model.safetensors is damaged: {why}"))?;
        let Shape { layers, width, words, context } = shape;
        if file.names().iter().any(|name| name.ends_with(&format!("h.{layers}.ln_1.weight"))) {
            return Err(format!("model.safetensors has more than the {layers} layers of config.json").into());
        }
        let upload = |name: &str, shape: &[usize]| -> Outcome<_> { Ok(stream.upload(&numbers(&file, name, shape)?)?) };
        let norm = |name: &str| -> Outcome<_> {
            let part = |part: &str| numbers(&file, &format!("{name}.{part}"), &[width]);
            Ok(stream.upload(&[part("weight")?, part("bias")?].concat())?)
        };
        let narrowed = |matrix: gpu::Tensor<f32, 2>| -> Outcome<_> {
            let mut weights = stream.zeros(matrix.len())?;
            narrow(stream, &matrix, &mut weights)?;
            Ok(weights)
        };
        let linear = |name: &str, shape: [usize; 2]| -> Outcome<_> {
            let weights = narrowed(upload(&format!("{name}.weight"), &shape)?.tensor(shape)?.transpose(0, 1))?;
            Ok(Linear { weights, bias: upload(&format!("{name}.bias"), &shape[1..])? })
        };
        let layer = |index: usize| -> Outcome<_> {
            Ok(Layer {
                norms: [norm(&format!("h.{index}.ln_1"))?, norm(&format!("h.{index}.ln_2"))?],
                attention_in: linear(&format!("h.{index}.attn.c_attn"), [width, 3 * width])?,
                attention_out: linear(&format!("h.{index}.attn.c_proj"), [width, width])?,
                up: linear(&format!("h.{index}.mlp.c_fc"), [width, 4 * width])?,
                down: linear(&format!("h.{index}.mlp.c_proj"), [4 * width, width])?,
            })
        };
        let weights = narrowed(upload("wte.weight", &[words, width])?.tensor([words, width])?)?;
        Ok(Self {
            shape,
            head: Linear { weights, bias: stream.zeros(words)? },
            places: upload("wpe.weight", &[context, width])?,
            layers: (0..layers).map(layer).collect::<Outcome<_>>()?,
            norm: norm("ln_f")?,
        })
    }
}
