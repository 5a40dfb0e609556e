//! Builds Whisper's encoder and decoder as ONNX graphs, from its weights (Radford and others, 2022).
//!
//! The published exports always encode 30 seconds, and their quantised decoder widens the whole embedding table again
//! for every token. These take any length, share the encoder's keys between beams, and keep 8-bit weights throughout.

use super::checkpoint::{Sizes, Weights};
use crate::{
    inference::onnx::{
        Attribute::{Int, Ints},
        Element, Graph, Id,
    },
    speech::SpeechError,
};

/// Every size of Whisper has heads of this width.
pub(super) const HEAD_WIDTH: usize = 64;
/// The encoder's positions, of 20 ms each, and the decoder's.
pub(super) const POSITIONS: usize = 1500;
pub(super) const TEXT_POSITIONS: usize = 448;
/// How many weights of a row share a scale in [`Product::Blockwise`].
const BLOCK: usize = 128;

type Built<T = Id> = Result<T, SpeechError>;

/// How a layer's weights are quantised and multiplied.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Product {
    /// A scale for each block of weights and of activations. Accurate, and as fast as any for a few rows. It runs
    /// on every device.
    Blockwise,
    /// A scale for each row of weights and of activations, which is over twice as fast for many rows on a CPU.
    /// Weights reach from `-most` to `most`.
    Rowwise { most: u8 },
}

struct Builder<'a> {
    graph: Graph,
    weights: &'a Weights,
    sizes: Sizes,
    product: Product,
}

/// A layer's input, which several projections may share.
#[derive(Clone, Copy)]
struct Activations {
    values: Id,
    /// `[rows, 1]`: what each row was divided by, if it was.
    scales: Option<Id>,
}

/// Takes `mel` `[1, mels, frames]`; then, for each of `n` places, the row of the convolutions' output that it shows
/// (`rows`), its position (`positions`), and the logarithm of how many positions it stands for (`log_counts`).
///
/// Gives each decoder layer's `audio_keys{i}` `[heads, 64, n]` and `audio_values{i}` `[heads, n, 64]`.
pub(super) fn encoder(weights: &Weights, sizes: Sizes, product: Product) -> Built<Vec<u8>> {
    let builder = Builder { graph: Graph::default(), weights, sizes, product };
    let (graph, width) = (&builder.graph, sizes.width);
    let mel = builder.convolution("encoder.conv1", graph.input("mel", Element::F32), sizes.num_mel_bins, 1)?;
    let frames = graph.reshape(builder.convolution("encoder.conv2", mel, width, 2)?, &[width as i64, -1]);
    let shown = graph.op("Gather", &[graph.transpose(frames, &[1, 0]), graph.input("rows", Element::I64)]);
    let mut states = builder.add_positions("encoder", shown, POSITIONS)?;
    let log_counts = graph.input("log_counts", Element::F32);
    for layer in 0..sizes.encoder_layers {
        let name = format!("encoder.layers.{layer}");
        let normed = builder.prepare(builder.norm(&format!("{name}.self_attn_layer_norm"), states)?);
        let memory = builder.keys_and_values(&format!("{name}.self_attn"), normed)?;
        let attended = builder.attend(&format!("{name}.self_attn"), normed, memory, log_counts)?;
        states = builder.feed_forward(&name, graph.op("Add", &[states, attended]))?;
    }
    let states = builder.prepare(builder.norm("encoder.layer_norm", states)?);
    for layer in 0..sizes.decoder_layers {
        let [keys, values] = builder.keys_and_values(&format!("decoder.layers.{layer}.encoder_attn"), states)?;
        graph.output(&format!("audio_keys{layer}"), keys);
        graph.output(&format!("audio_values{layer}"), values);
    }
    Ok(builder.graph.finish())
}

/// One step. Takes the encoder's outputs and `log_counts`; each beam's last token (`tokens`) and the row of the cache
/// that it inherits (`parents`); the step (`positions`, `[1]`); a `mask` to add to the logits; and each layer's
/// `past_keys{i}` and `past_values{i}`, `[beams, heads, steps, 64]`.
///
/// Gives `log_probs` `[beams, vocabulary]`, and the cache with one more step as `keys{i}` and `values{i}`.
pub(super) fn decoder(weights: &Weights, sizes: Sizes) -> Built<Vec<u8>> {
    let builder = Builder { graph: Graph::default(), weights, sizes, product: Product::Blockwise };
    let (graph, shape) = (&builder.graph, [sizes.vocab_size, sizes.width]);
    // The embeddings are also the output layer's weights.
    let table = builder.blocks("decoder.embed_tokens.weight", shape)?;
    let mut states = builder.add_positions("decoder", builder.embed(table), TEXT_POSITIONS)?;
    let (parents, log_counts) = (graph.input("parents", Element::I64), graph.input("log_counts", Element::F32));
    for layer in 0..sizes.decoder_layers {
        let name = format!("decoder.layers.{layer}");
        let normed = builder.prepare(builder.norm(&format!("{name}.self_attn_layer_norm"), states)?);
        let attended = builder.attend_to_past(&format!("{name}.self_attn"), layer, normed, parents)?;
        states = graph.op("Add", &[states, attended]);
        let normed = builder.prepare(builder.norm(&format!("{name}.encoder_attn_layer_norm"), states)?);
        let memory = ["keys", "values"].map(|part| graph.input(&format!("audio_{part}{layer}"), Element::F32));
        let attended = builder.attend(&format!("{name}.encoder_attn"), normed, memory, log_counts)?;
        states = builder.feed_forward(&name, graph.op("Add", &[states, attended]))?;
    }
    let logits = builder.blockwise(builder.norm("decoder.layer_norm", states)?, table, shape);
    graph.output("log_probs", graph.op("LogSoftmax", &[graph.op("Add", &[logits, graph.input("mask", Element::F32)])]));
    Ok(builder.graph.finish())
}

impl Builder<'_> {
    fn parameter(&self, name: &str, shape: &[usize]) -> Built {
        Ok(self.graph.floats(shape, &self.weights.read(name, shape)?))
    }

    fn convolution(&self, name: &str, input: Id, channels: usize, stride: i64) -> Built {
        let weight = self.parameter(&format!("{name}.weight"), &[self.sizes.width, channels, 3])?;
        let bias = self.parameter(&format!("{name}.bias"), &[self.sizes.width])?;
        let settings = [("pads", Ints(&[1, 1])), ("strides", Ints(&[stride]))];
        Ok(self.graph.op("Gelu", &[self.graph.op_with("Conv", &[input, weight, bias], &settings)]))
    }

    fn add_positions(&self, part: &str, states: Id, count: usize) -> Built {
        let table = self.parameter(&format!("{part}.embed_positions.weight"), &[count, self.sizes.width])?;
        let positions = self.graph.op("Gather", &[table, self.graph.input("positions", Element::I64)]);
        Ok(self.graph.op("Add", &[states, positions]))
    }

    fn embed(&self, [bytes, scales]: [Id; 2]) -> Id {
        let (graph, tokens) = (&self.graph, self.graph.input("tokens", Element::I64));
        let bytes = graph.op_with("Cast", &[graph.op("Gather", &[bytes, tokens])], &[("to", Int(Element::F32 as i64))]);
        let scales = graph.reshape(graph.op("Gather", &[scales, tokens]), &[0, -1, 1]);
        graph.reshape(graph.op("Mul", &[graph.op("Sub", &[bytes, graph.floats(&[], &[128.0])]), scales]), &[0, -1])
    }

    fn norm(&self, name: &str, input: Id) -> Built {
        let [weight, bias] =
            ["weight", "bias"].map(|part| self.parameter(&format!("{name}.{part}"), &[self.sizes.width]));
        Ok(self.graph.op("LayerNormalization", &[input, weight?, bias?]))
    }

    fn feed_forward(&self, layer: &str, states: Id) -> Built {
        let (graph, width) = (&self.graph, self.sizes.width);
        let normed = self.prepare(self.norm(&format!("{layer}.final_layer_norm"), states)?);
        let hidden = graph.op("Gelu", &[self.linear(&format!("{layer}.fc1"), normed, [4 * width, width])?]);
        Ok(graph.op("Add", &[states, self.linear(&format!("{layer}.fc2"), self.prepare(hidden), [width, 4 * width])?]))
    }

    /// `[rows, width]` to `[rows, heads, 64]`.
    fn project(&self, attention: &str, part: &str, input: Activations) -> Built {
        let mut projected = self.linear(&format!("{attention}.{part}_proj"), input, [self.sizes.width; 2])?;
        if part == "q" {
            projected = self.graph.op("Mul", &[projected, self.graph.floats(&[], &[(HEAD_WIDTH as f32).powf(-0.5)])]);
        }
        Ok(self.graph.reshape(projected, &[0, -1, HEAD_WIDTH as i64]))
    }

    fn keys_and_values(&self, attention: &str, input: Activations) -> Built<[Id; 2]> {
        let (keys, values) = (self.project(attention, "k", input)?, self.project(attention, "v", input)?);
        Ok([self.graph.transpose(keys, &[1, 2, 0]), self.graph.transpose(values, &[1, 0, 2])])
    }

    /// Every row attends to the same memory, in which each place counts as often as `log_counts` says.
    fn attend(&self, attention: &str, input: Activations, [keys, values]: [Id; 2], log_counts: Id) -> Built {
        let graph = &self.graph;
        let queries = graph.transpose(self.project(attention, "q", input)?, &[1, 0, 2]);
        let shares = graph.op("Softmax", &[graph.op("Add", &[graph.op("MatMul", &[queries, keys]), log_counts])]);
        self.join_heads(attention, graph.transpose(graph.op("MatMul", &[shares, values]), &[1, 0, 2]))
    }

    /// Each beam attends to its own tokens so far.
    fn attend_to_past(&self, attention: &str, layer: usize, input: Activations, parents: Id) -> Built {
        let graph = &self.graph;
        let step = |part| Built::Ok(graph.reshape(self.project(attention, part, input)?, &[0, 0, 1, -1]));
        let extend = |cache: &str, step| {
            let past = graph.op("Gather", &[graph.input(&format!("past_{cache}{layer}"), Element::F32), parents]);
            let longer = graph.op_with("Concat", &[past, step], &[("axis", Int(2))]);
            graph.output(&format!("{cache}{layer}"), longer);
            longer
        };
        let (keys, values) = (extend("keys", step("k")?), extend("values", step("v")?));
        let scores = graph.contrib_op("FusedMatMul", &[step("q")?, keys], &[("transB", Int(1))]);
        self.join_heads(attention, graph.op("MatMul", &[graph.op("Softmax", &[scores]), values]))
    }

    fn join_heads(&self, attention: &str, heads: Id) -> Built {
        let joined = self.prepare(self.graph.reshape(heads, &[0, -1]));
        self.linear(&format!("{attention}.out_proj"), joined, [self.sizes.width; 2])
    }

    /// The runtime gives a whole tensor one scale, and a few of Whisper's rows are far larger than the rest.
    fn prepare(&self, values: Id) -> Activations {
        if self.product == Product::Blockwise {
            return Activations { values, scales: None };
        }
        let graph = &self.graph;
        let [most, least] = ["ReduceMax", "ReduceMin"].map(|op| graph.op(op, &[values, graph.integers(&[1])]));
        let scales = graph.op("Max", &[most, graph.op("Neg", &[least]), graph.floats(&[], &[1e-6])]);
        Activations { values: graph.op("Mul", &[values, graph.op("Reciprocal", &[scales])]), scales: Some(scales) }
    }

    /// `shape` is `[outputs, inputs]`.
    fn linear(&self, name: &str, input: Activations, shape: [usize; 2]) -> Built {
        let (graph, weight) = (&self.graph, format!("{name}.weight"));
        let mut product = match self.product {
            Product::Blockwise => self.blockwise(input.values, self.blocks(&weight, shape)?, shape),
            Product::Rowwise { most } => {
                let (bytes, scales) = self.quantise(&weight, shape, shape[1], most, 0)?;
                let bytes = graph.transpose(graph.constant(Element::I8, &shape, bytes), &[1, 0]);
                graph.contrib_op(
                    "DynamicQuantizeMatMul",
                    &[input.values, bytes, graph.floats(&shape[..1], &scales)],
                    &[],
                )
            }
        };
        if let Some(scales) = input.scales {
            product = graph.op("Mul", &[product, scales]);
        }
        // A bias on the keys would change no share of attention, so they have none.
        if name.ends_with("k_proj") {
            return Ok(product);
        }
        Ok(graph.op("Add", &[product, self.parameter(&format!("{name}.bias"), &shape[..1])?]))
    }

    /// `[outputs, blocks, BLOCK]` bytes around 128, and `[outputs, blocks]` scales.
    fn blocks(&self, name: &str, shape: [usize; 2]) -> Built<[Id; 2]> {
        let (bytes, scales) = self.quantise(name, shape, BLOCK, 127, 128)?;
        let shape = [shape[0], shape[1] / BLOCK, BLOCK];
        Ok([self.graph.constant(Element::U8, &shape, bytes), self.graph.floats(&shape[..2], &scales)])
    }

    fn blockwise(&self, input: Id, [bytes, scales]: [Id; 2], [outputs, inputs]: [usize; 2]) -> Id {
        // Accuracy level 4 lets the CPU quantise the activations too.
        let settings = [("K", inputs), ("N", outputs), ("bits", 8), ("block_size", BLOCK), ("accuracy_level", 4)];
        self.graph.contrib_op(
            "MatMulNBits",
            &[input, bytes, scales],
            &settings.map(|(name, it)| (name, Int(it as i64))),
        )
    }

    /// Each run of `block` weights as whole numbers from `zero - most` to `zero + most`, and its scale.
    fn quantise(&self, name: &str, shape: [usize; 2], block: usize, most: u8, zero: u8) -> Built<(Vec<u8>, Vec<f32>)> {
        // Adding this rounds a small number to a whole one, and leaves that in the low bits. Unlike `round`, it is
        // vectorised on every CPU, and there are 70 million weights.
        const ROUNDER: f32 = 12_582_912.0;
        let (mut bytes, mut scales) = (Vec::new(), Vec::new());
        self.weights.read_rows(name, &shape, |row| {
            for run in row.chunks(block) {
                // The bits of positive floats are in the order of their values.
                let largest = f32::from_bits(run.iter().fold(0, |largest, it| largest.max(it.abs().to_bits())));
                let scale = largest.max(1e-12) / f32::from(most);
                let steps = scale.recip();
                bytes.extend(run.iter().map(|it| ((it * steps + ROUNDER).to_bits() as u8).wrapping_add(zero)));
                scales.push(scale);
            }
        })?;
        Ok((bytes, scales))
    }
}
