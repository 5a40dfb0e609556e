//! The part of ONNX's file format that it takes to build a graph, or to cut one in two.
//!
//! The tags are those of `onnx.proto`. Nothing here needs to look inside an attribute, so those stay encoded.

use std::{cell::RefCell, collections::HashSet};

use prost::Message;

const IR_VERSION: i64 = 9;
const OPSET: i64 = 20;
/// The domain of ONNX Runtime's own operators.
const CONTRIB: &str = "com.microsoft";

#[derive(Clone, PartialEq, Message)]
struct ModelProto {
    #[prost(int64, tag = "1")]
    ir_version: i64,
    #[prost(message, required, tag = "7")]
    graph: GraphProto,
    #[prost(message, repeated, tag = "8")]
    opset_import: Vec<OperatorSet>,
}

#[derive(Clone, PartialEq, Message)]
struct OperatorSet {
    #[prost(string, tag = "1")]
    domain: String,
    #[prost(int64, tag = "2")]
    version: i64,
}

#[derive(Clone, PartialEq, Message)]
struct GraphProto {
    #[prost(message, repeated, tag = "1")]
    node: Vec<NodeProto>,
    #[prost(message, repeated, tag = "5")]
    initializer: Vec<TensorProto>,
    #[prost(message, repeated, tag = "11")]
    input: Vec<ValueInfo>,
    #[prost(message, repeated, tag = "12")]
    output: Vec<ValueInfo>,
}

#[derive(Clone, PartialEq, Message)]
struct NodeProto {
    #[prost(string, repeated, tag = "1")]
    input: Vec<String>,
    #[prost(string, repeated, tag = "2")]
    output: Vec<String>,
    #[prost(string, tag = "4")]
    op_type: String,
    #[prost(bytes = "vec", repeated, tag = "5")]
    attribute: Vec<Vec<u8>>,
    #[prost(string, tag = "7")]
    domain: String,
}

#[derive(Clone, PartialEq, Message)]
struct AttributeProto {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(int64, optional, tag = "3")]
    int: Option<i64>,
    #[prost(int64, repeated, tag = "8")]
    ints: Vec<i64>,
    #[prost(int32, tag = "20")]
    kind: i32,
}

#[derive(Clone, PartialEq, Message)]
struct TensorProto {
    #[prost(int64, repeated, tag = "1")]
    dims: Vec<i64>,
    #[prost(int32, tag = "2")]
    data_type: i32,
    #[prost(string, tag = "8")]
    name: String,
    #[prost(bytes = "vec", tag = "9")]
    raw_data: Vec<u8>,
}

#[derive(Clone, PartialEq, Message)]
struct ValueInfo {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(message, required, tag = "2")]
    kind: TypeProto,
}

#[derive(Clone, PartialEq, Message)]
struct TypeProto {
    #[prost(message, required, tag = "1")]
    tensor: TensorType,
}

#[derive(Clone, PartialEq, Message)]
struct TensorType {
    #[prost(int32, tag = "1")]
    elem_type: i32,
}

impl ValueInfo {
    /// A tensor of any shape.
    fn new(name: &str, element: Element) -> Self {
        Self { name: name.to_owned(), kind: TypeProto { tensor: TensorType { elem_type: element as i32 } } }
    }
}

/// The type of a tensor's values, with ONNX's number for it.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Element {
    F32 = 1,
    U8 = 2,
    I8 = 3,
    I64 = 7,
}

/// An operator's setting.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Attribute<'a> {
    Int(i64),
    Ints(&'a [i64]),
}

/// A tensor in a [`Graph`].
#[derive(Debug, Clone, Copy)]
pub(crate) struct Id(usize);

/// A graph that is being built. Its methods take `&self`, so that calls can nest as the formulas do.
#[derive(Default)]
pub(crate) struct Graph {
    proto: RefCell<GraphProto>,
    names: RefCell<Vec<String>>,
}

impl Graph {
    pub(crate) fn input(&self, name: &str, element: Element) -> Id {
        self.proto.borrow_mut().input.push(ValueInfo::new(name, element));
        self.declare(Some(name))
    }

    pub(crate) fn output(&self, name: &str, tensor: Id) {
        self.proto.borrow_mut().output.push(ValueInfo::new(name, Element::F32));
        self.node("", "Identity", &[tensor], &[], self.declare(Some(name)));
    }

    /// `bytes` are little-endian.
    pub(crate) fn constant(&self, element: Element, shape: &[usize], bytes: Vec<u8>) -> Id {
        let (id, dims) = (self.declare(None), shape.iter().map(|&length| length as i64).collect());
        let tensor = TensorProto { dims, data_type: element as i32, name: self.name(id), raw_data: bytes };
        self.proto.borrow_mut().initializer.push(tensor);
        id
    }

    pub(crate) fn floats(&self, shape: &[usize], values: &[f32]) -> Id {
        self.constant(Element::F32, shape, values.iter().flat_map(|value| value.to_le_bytes()).collect())
    }

    pub(crate) fn integers(&self, values: &[i64]) -> Id {
        self.constant(Element::I64, &[values.len()], values.iter().flat_map(|value| value.to_le_bytes()).collect())
    }

    pub(crate) fn op(&self, op_type: &str, inputs: &[Id]) -> Id {
        self.op_with(op_type, inputs, &[])
    }

    pub(crate) fn op_with(&self, op_type: &str, inputs: &[Id], attributes: &[(&str, Attribute<'_>)]) -> Id {
        self.node("", op_type, inputs, attributes, self.declare(None))
    }

    /// One of ONNX Runtime's own operators.
    pub(crate) fn contrib_op(&self, op_type: &str, inputs: &[Id], attributes: &[(&str, Attribute<'_>)]) -> Id {
        self.node(CONTRIB, op_type, inputs, attributes, self.declare(None))
    }

    pub(crate) fn reshape(&self, tensor: Id, shape: &[i64]) -> Id {
        self.op("Reshape", &[tensor, self.integers(shape)])
    }

    pub(crate) fn transpose(&self, tensor: Id, axes: &[i64]) -> Id {
        self.op_with("Transpose", &[tensor], &[("perm", Attribute::Ints(axes))])
    }

    /// The bytes of an ONNX file.
    pub(crate) fn finish(self) -> Vec<u8> {
        let sets = [("", OPSET), (CONTRIB, 1)].map(|(domain, version)| OperatorSet { domain: domain.into(), version });
        ModelProto { ir_version: IR_VERSION, graph: self.proto.into_inner(), opset_import: sets.into() }.encode_to_vec()
    }

    fn declare(&self, name: Option<&str>) -> Id {
        let mut names = self.names.borrow_mut();
        let index = names.len();
        names.push(name.map_or_else(|| index.to_string(), str::to_owned));
        Id(index)
    }

    fn name(&self, id: Id) -> String {
        self.names.borrow()[id.0].clone()
    }

    fn node(&self, domain: &str, op_type: &str, inputs: &[Id], attributes: &[(&str, Attribute<'_>)], output: Id) -> Id {
        let encoded = attributes.iter().map(|&(name, value)| {
            let (int, ints, kind) = match value {
                Attribute::Int(int) => (Some(int), Vec::new(), 2),
                Attribute::Ints(ints) => (None, ints.to_vec(), 7),
            };
            AttributeProto { name: name.to_owned(), int, ints, kind }.encode_to_vec()
        });
        self.proto.borrow_mut().node.push(NodeProto {
            input: inputs.iter().map(|&id| self.name(id)).collect(),
            output: vec![self.name(output)],
            op_type: op_type.to_owned(),
            attribute: encoded.collect(),
            domain: domain.to_owned(),
        });
        output
    }
}

/// Cuts a model at a tensor of floats: the model that ends with it, and the one that starts from it.
pub(crate) fn split(onnx: &[u8], at: &str) -> Result<[Vec<u8>; 2], prost::DecodeError> {
    let ModelProto { ir_version, graph, opset_import } = ModelProto::decode(onnx)?;
    let cut = vec![ValueInfo::new(at, Element::F32)];
    let part = |input: &[ValueInfo], output: &[ValueInfo]| {
        let mut needed: HashSet<_> = output.iter().map(|value| &value.name).collect();
        // Nodes are stored in order, so one pass backwards finds all that the outputs depend on.
        let mut node = Vec::new();
        for own in graph.node.iter().rev() {
            if own.output.iter().any(|name| needed.contains(name) && !input.iter().any(|given| given.name == *name)) {
                needed.extend(&own.input);
                node.push(own.clone());
            }
        }
        node.reverse();
        let initializer = graph.initializer.iter().filter(|tensor| needed.contains(&tensor.name)).cloned().collect();
        let graph = GraphProto { node, initializer, input: input.to_vec(), output: output.to_vec() };
        ModelProto { ir_version, graph, opset_import: opset_import.clone() }.encode_to_vec()
    };
    Ok([part(&graph.input, &cut), part(&cut, &graph.output)])
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;
    use crate::inference::{DeviceRequest, Inputs, Network, Runtime};

    #[test]
    fn the_halves_of_a_built_graph_compute_what_the_whole_does() {
        let graph = Graph::default();
        let doubled = graph.op("Mul", &[graph.input("x", Element::F32), graph.floats(&[], &[2.0])]);
        let middle = graph.name(doubled);
        graph.output("y", graph.transpose(graph.op("Add", &[doubled, graph.floats(&[2], &[10.0, 20.0])]), &[1, 0]));
        let whole = graph.finish();

        let runtime = Runtime::start(DeviceRequest::Auto).unwrap();
        let run = |onnx: &[u8], inputs| {
            let mut network = Network::load(&runtime, "test", onnx).unwrap();
            network.infer(&Inputs::default().with_all(inputs)).unwrap().into_tensors()
        };
        let x = [("x".to_owned(), array![[1.0, 2.0], [3.0, 4.0]].into_dyn())];
        assert_eq!(run(&whole, &x)[0].1, array![[12.0, 16.0], [24.0, 28.0]].into_dyn());
        let [first, second] = split(&whole, &middle).unwrap();
        let between = run(&first, &x);
        assert_eq!(run(&second, &between), run(&whole, &x));
    }
}
