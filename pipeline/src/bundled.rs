//! The files that are built into the program. `models/README.md` describes each model.

macro_rules! model {
    ($path:literal) => {
        include_bytes!(concat!("../../models/", $path))
    };
}

pub(crate) static PERSON: &[u8] = model!("landmarks/person.onnx");
pub(crate) static BODY: &[u8] = model!("landmarks/body.onnx");
pub(crate) static HAND: &[u8] = model!("landmarks/hand.onnx");
pub(crate) static HAND_INT8: &[u8] = model!("landmarks/hand.int8.onnx");
pub(crate) static HAND_CROP: &[u8] = model!("landmarks/hand_crop.onnx");
pub(crate) static FACE: &[u8] = model!("landmarks/face.onnx");

pub(crate) static EXTRACTORS: [&[u8]; 3] =
    [model!("extractors/hand.onnx"), model!("extractors/mouth.onnx"), model!("extractors/pose.onnx")];

pub(crate) static ASL_PACK: [(&str, &[u8]); 4] = [
    ("pack.json", model!("asl/pack.json")),
    ("vocabulary.json", model!("asl/vocabulary.json")),
    ("encoder.onnx", model!("asl/encoder.onnx")),
    ("decoder.onnx", model!("asl/decoder.onnx")),
];

pub(crate) static DEMO: &[u8] = include_bytes!("../../assets/demo.pose");
