//! The files that are built into the program. `models/README.md` describes each model.

/// A network whose input, `image`, is `[batch, side, side, 4]` bytes.
#[derive(Debug, Clone, Copy)]
pub(crate) struct PictureModel {
    pub(crate) name: &'static str,
    pub(crate) onnx: &'static [u8],
    pub(crate) side: usize,
}

macro_rules! model {
    ($path:literal) => {
        include_bytes!(concat!("../../models/", $path))
    };
}

macro_rules! picture_models {
    ($($constant:ident: $name:literal, $path:literal, $side:literal;)*) => {$(
        pub(crate) static $constant: PictureModel = PictureModel { name: $name, onnx: model!($path), side: $side };
    )*};
}

picture_models! {
    PERSON: "person", "landmarks/person.onnx", 224;
    BODY: "body", "landmarks/body.onnx", 256;
    HAND: "hand", "landmarks/hand.onnx", 224;
    HAND_INT8: "hand", "landmarks/hand.int8.onnx", 224;
    HAND_CROP: "hand crop", "landmarks/hand_crop.onnx", 256;
    FACE: "face", "landmarks/face.onnx", 192;
}

pub(crate) static LETTERS: &[u8] = model!("extractors/letters.onnx");
pub(crate) static CLASSES: &[u8] = model!("extractors/classes.json");
pub(crate) static EXTRACTORS: [&[u8]; 3] =
    [model!("extractors/hand.onnx"), model!("extractors/mouth.onnx"), model!("extractors/pose.onnx")];

pub(crate) static ASL_PACK: [(&str, &[u8]); 4] = [
    ("pack.json", model!("asl/pack.json")),
    ("vocabulary.json", model!("asl/vocabulary.json")),
    ("encoder.onnx", model!("asl/encoder.onnx")),
    ("decoder.onnx", model!("asl/decoder.onnx")),
];

pub(crate) static DEMO: &[u8] = include_bytes!("../../assets/demo.pose");
pub(crate) static ANIMATIONS: &[u8] = include_bytes!("../../assets/signs.bin");

pub(crate) static TEXT_ENCODER: &[u8] = model!("language/encoder.onnx");
pub(crate) static TEXT_DECODER: &[u8] = model!("language/decoder.onnx");
pub(crate) static SUBWORDS: &[u8] = model!("language/subwords.model");
pub(crate) static LEXICON: &[u8] = model!("language/lexicon.json");
