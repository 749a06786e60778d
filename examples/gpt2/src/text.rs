//! One text, and the launches that lengthen it.

use std::ops::Range;

use hipkern::gpu::{Tensor, TensorMut};
use hipkern::prelude::*;
use hipkern::{DeviceSlice, DeviceSliceMut, Graph, Result};

use crate::attention::attention;
use crate::kernels::{ADD, GELU, HEAD, STORE, attend, embed, layer_norm, linear, project};
use crate::weights::{Linear, Model, Shape};

pub struct Text<'a> {
    model: &'a Model,
    /// The prompt, and then what is generated. The host never waits for one.
    pub tokens: Buffer<usize>,
    /// Those for the last token that was generated.
    pub logits: Buffer<f32>,
    /// For each layer, a row of queries, keys and values for each token.
    caches: Vec<Buffer<f16>>,
    /// What the layers add to. It and the next two have a row for each token that is being worked on.
    x: Buffer<f32>,
    narrow: Buffer<f16>,
    wide: Buffer<f16>,
}

impl Linear {
    fn matrix(&self) -> Result<Tensor<'_, f16, 2>> {
        self.weights.tensor([self.bias.len(), self.weights.len() / self.bias.len()])
    }

    fn of_rows<O: Float, const END: u8>(&self, stream: &Stream, x: Tensor<f16, 2>, out: TensorMut<O, 2>) -> Result<()> {
        let [rows, columns] = out.shape();
        let weights = self.matrix()?.transpose(0, 1);
        let bias = self.bias.tensor([1, columns])?;
        linear::tuned::<O, END>(|t| stream.grid((columns.div_ceil(t.N), rows.div_ceil(t.M))), x, weights, bias, out)
    }

    fn of_one<I: Float, O: Float, const NORMS: bool, const END: u8, const BLOCK: usize>(
        &self,
        stream: &Stream,
        x: &impl DeviceSlice<I>,
        norm: &Buffer<f32>,
        out: &mut impl DeviceSliceMut<O>,
    ) -> Result<()> {
        let norm = norm.tensor([2, norm.len() / 2])?;
        let rows = self.bias.len();
        project::tuned::<I, O, NORMS, END, BLOCK>(
            |t| stream.grid(rows.div_ceil(t.ROWS)),
            x,
            norm,
            self.matrix()?,
            &self.bias,
            out,
        )
    }
}

/// The first rows of `buffer`.
fn rows_of<T: Plain>(buffer: &mut Buffer<T>, rows: usize, width: usize) -> Result<TensorMut<'_, T, 2>> {
    buffer.tensor_strided_mut([rows, width], [width, 1])
}

impl<'a> Text<'a> {
    /// `prompt` has at least one token, and fewer than the model's context.
    pub fn new(stream: &Stream, model: &'a Model, prompt: &[usize]) -> Result<Self> {
        let Shape { layers, width, words, context } = model.shape;
        let mut tokens = prompt.to_vec();
        tokens.resize(context + 1, 0);
        // NaNs show at once if a kernel reads what none has written.
        let halves = |width: usize| stream.upload(&vec![f16::NAN; context * width]);
        Ok(Self {
            model,
            tokens: stream.upload(&tokens)?,
            logits: stream.upload(&vec![f32::NAN; words])?,
            caches: (0..layers).map(|_| halves(3 * width)).collect::<Result<_>>()?,
            x: stream.upload(&vec![f32::NAN; context * width])?,
            narrow: halves(width)?,
            wide: halves(4 * width)?,
        })
    }

    fn embed(&mut self, stream: &Stream, positions: Range<usize>) -> Result<()> {
        let width = self.model.shape.width;
        let places = self.model.places.view(positions.start * width..positions.end * width)?;
        let mut x = self.x.view_mut(..places.len())?;
        embed(stream, &self.tokens.view(positions)?, self.model.head.matrix()?, &places, &mut x)
    }

    /// Makes the token at `position` the likeliest after this `row` of `x`.
    fn choose(&mut self, stream: &Stream, row: usize, position: usize) -> Result<()> {
        let Model { shape, head, norm, .. } = self.model;
        let x = self.x.view(row * shape.width..(row + 1) * shape.width)?;
        head.of_one::<f32, f32, true, STORE, 64>(stream, &x, norm, &mut self.logits)?;
        hipkern_algorithms::arg_max(stream, &self.logits, &mut self.tokens.view_mut(position..=position)?)
    }

    /// Reads the first `len` tokens, and generates the next.
    pub fn prefill(&mut self, stream: &Stream, len: usize) -> Result<()> {
        let width = self.model.shape.width;
        let heads = width / HEAD;
        self.embed(stream, 0..len)?;
        for (layer, cache) in self.model.layers.iter().zip(&mut self.caches) {
            let mut x = rows_of(&mut self.x, len, width)?;
            let normed = |x: &TensorMut<f32, 2>, norm: &Buffer<f32>, out: TensorMut<f16, 2>| {
                layer_norm::tuned(|_| stream.grid(len), x.as_tensor(), norm.tensor([2, width])?, out)
            };
            let mut narrow = rows_of(&mut self.narrow, len, width)?;
            normed(&x, &layer.norms[0], narrow.reborrow())?;
            layer.attention_in.of_rows::<f16, STORE>(stream, narrow.as_tensor(), rows_of(cache, len, 3 * width)?)?;

            let all = cache.tensor_strided([3 * heads, len, HEAD], [HEAD, 3 * width, 1])?;
            let part = |kind: usize| all.slice(0, kind * heads..(kind + 1) * heads);
            let out = self.narrow.tensor_strided_mut([heads, len, HEAD], [HEAD, width, 1])?;
            attention::tuned::<f16, HEAD>(
                |t| stream.grid((len.div_ceil(t.M), heads)),
                part(0)?,
                part(1)?,
                part(2)?,
                out,
            )?;
            let mut narrow = rows_of(&mut self.narrow, len, width)?;
            layer.attention_out.of_rows::<f32, ADD>(stream, narrow.as_tensor(), x.reborrow())?;

            let mut wide = rows_of(&mut self.wide, len, 4 * width)?;
            normed(&x, &layer.norms[1], narrow.reborrow())?;
            layer.up.of_rows::<f16, GELU>(stream, narrow.as_tensor(), wide.reborrow())?;
            layer.down.of_rows::<f32, ADD>(stream, wide.as_tensor(), x)?;
        }
        self.choose(stream, len - 1, len)
    }

    /// Reads the token at `position`, and generates the next.
    pub fn step(&mut self, stream: &Stream, position: usize) -> Result<()> {
        let width = self.model.shape.width;
        self.embed(stream, position..position + 1)?;
        let mut x = self.x.view_mut(..width)?;
        let mut narrow = self.narrow.view_mut(..width)?;
        let mut wide = self.wide.view_mut(..4 * width)?;
        for (layer, cache) in self.model.layers.iter().zip(&mut self.caches) {
            let [first, second] = &layer.norms;
            let mut row = cache.view_mut(position * 3 * width..(position + 1) * 3 * width)?;
            layer.attention_in.of_one::<f32, f16, true, STORE, 64>(stream, &x, first, &mut row)?;
            attend(stream.grid(width / HEAD), position, &cache.cast()?, &mut narrow)?;
            layer.attention_out.of_one::<f16, f32, false, ADD, 64>(stream, &narrow, first, &mut x)?;
            layer.up.of_one::<f32, f16, true, GELU, 64>(stream, &x, second, &mut wide)?;
            layer.down.of_one::<f16, f32, false, ADD, 256>(stream, &wide, second, &mut x)?;
        }
        self.choose(stream, 0, position + 1)
    }

    /// A graph of that step, for [`decode`](Self::decode). The step runs first, since nothing is tuned inside a capture.
    pub fn graph(&mut self, stream: &Stream, position: usize) -> Result<Graph> {
        self.step(stream, position)?;
        stream.capture(|stream| self.step(stream, position))
    }

    /// A step for each of `positions`, each as one replay of `graph`.
    pub fn decode(&mut self, stream: &Stream, graph: &mut Graph, positions: Range<usize>) -> Result<()> {
        for position in positions {
            stream.recapture(graph, |stream| self.step(stream, position))?;
            stream.replay(graph)?;
        }
        Ok(())
    }
}
