//! GPT-2 in safe Rust: tiles for the prompt, and one graph for each further token.

#![forbid(unsafe_code)]

#[path = "../../attention/kernel.rs"]
mod attention;
mod check;
#[path = "../../common/mod.rs"]
mod common;
#[allow(dead_code, reason = "only its GELU is used")]
#[path = "../../gemm/kernels.rs"]
mod gemm;
mod kernels;
mod text;
mod weights;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use hipkern::prelude::*;
use serde_json::json;
use text::Text;
use weights::{Model, Shape, read};

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

/// The last word of GPT-2's vocabulary, which ends a text.
const END_OF_TEXT: usize = 50256;

/// Continues a text with GPT-2's likeliest tokens.
#[derive(Parser)]
struct Arguments {
    /// A folder with config.json and model.safetensors. Without one, a small random model is checked against the host
    folder: Option<PathBuf>,
    /// The text to continue
    #[arg(default_value = "The best way to learn about graphics cards is")]
    prompt: String,
    /// How many tokens to generate
    #[arg(long, default_value_t = 40, value_parser = clap::value_parser!(u16).range(2..))]
    tokens: u16,
    /// Time the prompt and the steps, and print JSON
    #[arg(long)]
    bench: bool,
    /// Print where the time goes
    #[arg(long)]
    profile: bool,
}

fn generate(stream: &Stream, folder: &Path, arguments: &Arguments) -> Outcome<()> {
    let shape = Shape::parse(&read(folder, "config.json")?)?;
    if shape.words != END_OF_TEXT + 1 {
        return Err(format!("the model has {} words, so its vocabulary is not GPT-2's", shape.words).into());
    }
    let vocabulary = tiktoken_rs::r50k_base()?;
    let prompt = Vec::from_iter(
        vocabulary.encode_with_special_tokens(&arguments.prompt).into_iter().map(|token| token as usize),
    );
    let len = prompt.len();
    let end = len + usize::from(arguments.tokens);
    if len == 0 {
        return Err("the prompt is empty; give a text to continue".into());
    } else if end > shape.context {
        return Err(
            format!("the prompt and `--tokens` come to {end} tokens, and the model takes {}", shape.context).into()
        );
    }

    let model = Model::load(stream, shape, &read(folder, "model.safetensors")?)?;
    let mut text = Text::new(stream, &model, &prompt)?;
    text.prefill(stream, len)?;
    let mut graph = text.graph(stream, len)?;
    let steps = len..end - 1;
    text.decode(stream, &mut graph, steps.clone())?;
    let tokens = text.tokens.view(len..end)?.to_vec()?;

    if arguments.profile {
        eprintln!("{}", stream.profile(|stream| text.prefill(stream, len))?);
        eprintln!("{}", stream.profile(|stream| text.step(stream, len))?);
    }
    if arguments.bench {
        let prefill = stream.capture(|stream| text.prefill(stream, len))?;
        let prefill = stream.bench(|stream| stream.replay(&prefill))?.median().as_secs_f64();
        let all = stream.bench(|stream| text.decode(stream, &mut graph, steps.clone()))?.median().as_secs_f64();
        println!(
            "{}",
            json!({ "prompt": prompt, "tokens": tokens, "prefill": prefill, "step": all / steps.len() as f64 })
        );
    } else {
        let words = tokens.iter().take_while(|token| **token != END_OF_TEXT).map(|token| *token as u32);
        let bytes = vocabulary.decode_bytes(&Vec::from_iter(words))?;
        println!("{}{}", arguments.prompt, String::from_utf8_lossy(&bytes));
    }
    Ok(())
}

fn run(arguments: &Arguments) -> Outcome<()> {
    common::skip_tuning_on_the_cpu()?;
    let stream = Device::best()?.stream()?;
    match &arguments.folder {
        Some(folder) => generate(&stream, folder, arguments),
        None => check::run(&stream),
    }
}

fn main() -> ExitCode {
    match run(&Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
