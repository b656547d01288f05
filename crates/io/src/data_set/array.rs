//! `.npy` files that are written a batch at a time.

use std::fs::File;
use std::io;
use std::marker::PhantomData;
use std::path::Path;

use ndarray_npy::WritableElement;
use ndarray_npy::npy::header::{Header, Layout};

/// A row-major array of `T` whose shape is known before its values are.
pub(super) struct ArrayFile<T> {
    file: File,
    element: PhantomData<T>,
}

impl<T: WritableElement> ArrayFile<T> {
    pub(super) fn create(path: &Path, shape: &[usize]) -> io::Result<Self> {
        let mut file = File::create(path)?;
        let type_descriptor = T::type_descriptor();
        let layout = Layout::Standard;
        Header { type_descriptor, layout, shape: shape.into() }
            .write(&mut file)
            .map_err(io::Error::other)?;
        Ok(Self { file, element: PhantomData })
    }

    pub(super) fn append(&mut self, values: &[T]) -> io::Result<()> {
        T::write_slice(values, &mut self.file).map_err(io::Error::other)
    }

    pub(super) fn finish(self) -> io::Result<()> {
        self.file.sync_all()
    }

    /// Writes a whole array.
    pub(super) fn write(path: &Path, shape: &[usize], values: &[T]) -> io::Result<()> {
        let mut file = Self::create(path, shape)?;
        file.append(values)?;
        file.finish()
    }
}

impl ArrayFile<i64> {
    /// Labels are `int64`, which NumPy, scikit-learn and PyTorch all take as they are.
    pub(super) fn append_labels(&mut self, labels: &[usize]) -> io::Result<()> {
        self.append(&labels.iter().map(|&label| label as i64).collect::<Vec<_>>())
    }
}
