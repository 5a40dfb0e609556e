//! What goes into a network and what comes out, by name.

use std::{borrow::Cow, sync::Arc};

use ndarray::{Array, ArrayD, ArrayViewD, AsArray, Dimension, IxDyn};
use ort::{
    session::SessionInputValue,
    value::{PrimitiveTensorElementType, Shape, Tensor, TensorRef},
};

use super::{InferenceError, network::failure};

/// Named arrays that are kept from one network for another.
pub type Tensors = Vec<(String, ArrayD<f32>)>;

/// One input, of any of the types that the networks take.
#[derive(Debug, Clone)]
pub enum Value<'a> {
    /// Features and samples.
    Floats(ArrayViewD<'a, f32>),
    /// Tokens.
    Integers(ArrayViewD<'a, i64>),
    /// Pixels.
    Bytes(ArrayViewD<'a, u8>),
    /// Switches.
    Flags(ArrayViewD<'a, bool>),
}

macro_rules! values {
    ($($variant:ident: $element:ty),*) => {$(
        impl<'a> From<ArrayViewD<'a, $element>> for Value<'a> {
            fn from(view: ArrayViewD<'a, $element>) -> Self {
                Self::$variant(view)
            }
        }
    )*};
}

values!(Floats: f32, Integers: i64, Bytes: u8, Flags: bool);

/// The borrowed inputs of one run.
#[derive(Debug, Clone, Default)]
pub struct Inputs<'a>(Vec<(Cow<'a, str>, Value<'a>)>);

impl<'a> Inputs<'a> {
    /// Adds an array, a view or a slice.
    #[must_use]
    pub fn with<T: 'a, D: Dimension>(mut self, name: impl Into<Cow<'a, str>>, array: impl AsArray<'a, T, D>) -> Self
    where
        Value<'a>: From<ArrayViewD<'a, T>>,
    {
        self.0.push((name.into(), array.into().into_dyn().into()));
        self
    }

    /// Adds each of `tensors` under its own name.
    #[must_use]
    pub fn with_all(self, tensors: &'a [(String, ArrayD<f32>)]) -> Self {
        tensors.iter().fold(self, |inputs, (name, array)| inputs.with(name, array))
    }

    pub(super) fn for_session(&self) -> ort::Result<Vec<(&str, SessionInputValue<'_>)>> {
        let converted = self.0.iter().map(|(name, value)| {
            let value = match value {
                Value::Floats(view) => session_input(view),
                Value::Integers(view) => session_input(view),
                Value::Bytes(view) => session_input(view),
                Value::Flags(view) => session_input(view),
            };
            Ok((name.as_ref(), value?))
        });
        converted.collect()
    }
}

/// The runtime reads a contiguous array in place. Any other is copied.
fn session_input<'a, T>(view: &'a ArrayViewD<'_, T>) -> ort::Result<SessionInputValue<'a>>
where
    T: PrimitiveTensorElementType + Clone + std::fmt::Debug + 'static,
{
    let shape = view.shape().to_vec();
    Ok(match view.as_slice() {
        // An empty cache has no values to point at.
        Some([]) => Tensor::<T>::new(&ort::memory::Allocator::default(), shape)?.into(),
        Some(values) => TensorRef::from_array_view((shape, values))?.into(),
        None => Tensor::from_array((shape, view.iter().cloned().collect::<Vec<_>>()))?.into(),
    })
}

/// The results of one run, in the order that the model declares them.
#[derive(Debug, Clone)]
pub struct Outputs {
    pub(super) network: Arc<str>,
    pub(super) tensors: Tensors,
}

impl Outputs {
    /// Removes one output, which must have `D`'s number of axes.
    pub fn take<D: Dimension>(&mut self, name: &str) -> Result<Array<f32, D>, InferenceError> {
        let index = self.tensors.iter().position(|(own, _)| own == name);
        let index = index.ok_or_else(|| failure(&self.network, format_args!("it has no output called {name}")))?;
        let array = self.tensors.remove(index).1;
        let shape = array.raw_dim();
        array
            .into_dimensionality()
            .map_err(|_| failure(&self.network, format_args!("its output {name} has the wrong shape, {shape:?}")))
    }

    /// Removes one output, of any shape, as its values with the last axis fastest.
    pub fn take_flat(&mut self, name: &str) -> Result<Vec<f32>, InferenceError> {
        Ok(self.take::<IxDyn>(name)?.into_raw_vec_and_offset().0)
    }

    /// Those that have not been taken.
    pub fn into_tensors(self) -> Tensors {
        self.tensors
    }
}

pub(super) fn array_of((shape, values): (&Shape, &[f32])) -> ort::Result<ArrayD<f32>> {
    let shape: Vec<_> = shape.iter().map(|&length| length as usize).collect();
    ArrayD::from_shape_vec(shape, values.to_vec()).map_err(|cause| ort::Error::new(cause.to_string()))
}
