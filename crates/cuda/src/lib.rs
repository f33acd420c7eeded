//! The CUDA back end for the dense networks of Hereabouts.
//!
//! It builds without a toolkit. To run, it loads the driver, cuBLAS and NVRTC, and compiles its kernels.

use cudarc::cublas::sys::cublasOperation_t::{CUBLAS_OP_N, CUBLAS_OP_T};
use cudarc::cublas::{CudaBlas, Gemm, GemmConfig};
use cudarc::driver::{CudaContext, CudaFunction, CudaSlice, CudaStream, LaunchConfig, PushKernelArg};
use hereabouts_core::Choice;
use hereabouts_learn::dense::{Activation, AdamStep, Backend, BackendError, Loss, Noise, Product, Table, Values};
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

const KERNELS: [&str; 7] = ["gather_bytes", "gather_floats", "corrupt", "activate", "compare", "multiply", "adam"];

/// The first NVIDIA GPU.
pub struct Cuda {
    stream: Arc<CudaStream>,
    blas: CudaBlas,
    kernels: HashMap<&'static str, CudaFunction>,
}

/// A table in the GPU's memory, with its width.
#[allow(missing_docs)]
pub enum Rows {
    Bytes(u32, CudaSlice<u8>),
    Floats(u32, CudaSlice<f32>),
}

/// Launches a kernel for `count` values, after checking that each buffer in the list holds as many.
macro_rules! launch {
    ($cuda:expr, $kernel:literal, $count:expr, [$($buffer:expr),*], $($argument:expr),*) => {{
        require([$($buffer.len()),*].iter().all(|&length| length >= $count))?;
        let count = u32::try_from($count).map_err(failed)?;
        // SAFETY: the arguments follow the kernel's signature in kernels.cu, and it stays within the checked count.
        unsafe {
            $cuda.stream.launch_builder(&$cuda.kernels[$kernel]).arg(&count)$(.arg($argument))*
                .launch(LaunchConfig::for_num_elems(count))
        }
        .map(drop)
        .map_err(failed)
    }};
}

impl Cuda {
    /// Opens the GPU, or says what is missing.
    pub fn open() -> Result<Self, BackendError> {
        use cudarc::{cublas, driver, nvrtc};
        // cudarc panics on a missing library, so each is tried first.
        let libraries: [(_, unsafe fn() -> bool); 3] = [
            ("the NVIDIA driver (libcuda)", driver::sys::is_culib_present),
            ("cuBLAS 12 (libcublas)", cublas::sys::is_culib_present),
            ("NVRTC 12 (libnvrtc)", nvrtc::sys::is_culib_present),
        ];
        // SAFETY: this only loads NVIDIA's own libraries, and unloads them.
        if let Some((name, _)) = libraries.iter().find(|(_, is_present)| !unsafe { is_present() }) {
            return Err(BackendError(format!("{name} is not installed, or not on the library path")));
        }
        let context = CudaContext::new(0).map_err(failed)?;
        // SAFETY: there is one stream, which keeps its own work in order.
        unsafe { context.disable_event_tracking() };
        let module =
            context.load_module(nvrtc::compile_ptx(include_str!("kernels.cu")).map_err(failed)?).map_err(failed)?;
        let kernels = KERNELS.iter().map(|&name| Ok((name, module.load_function(name).map_err(failed)?)));
        let stream = context.default_stream();
        Ok(Self {
            blas: CudaBlas::new(stream.clone()).map_err(failed)?,
            stream,
            kernels: kernels.collect::<Result<_, _>>()?,
        })
    }
}

type Floats = CudaSlice<f32>;

impl Backend for Cuda {
    type Floats = Floats;
    /// With one more than the greatest.
    type Indices = (CudaSlice<u32>, usize);
    type Rows<'a> = Rows;

    fn floats(&self, values: &[f32]) -> Result<Floats, BackendError> {
        self.stream.clone_htod(values).map_err(failed)
    }

    fn indices(&self, values: &[u32]) -> Result<Self::Indices, BackendError> {
        Ok((self.stream.clone_htod(values).map_err(failed)?, values.iter().max().map_or(0, |&most| most as usize + 1)))
    }

    fn rows(&self, table: &Table) -> Result<Rows, BackendError> {
        let width = u32::try_from(table.width).map_err(failed)?;
        Ok(match &table.values {
            Values::Bytes(values) => Rows::Bytes(width, self.stream.clone_htod(values).map_err(failed)?),
            Values::Floats(values) => Rows::Floats(width, self.floats(values)?),
        })
    }

    fn read(&self, floats: &Floats) -> Result<Vec<f32>, BackendError> {
        let values = self.stream.clone_dtoh(floats).map_err(failed)?;
        self.stream.synchronize().map_err(failed)?;
        Ok(values)
    }

    fn gather(
        &self,
        rows: &Rows,
        (order, end): &Self::Indices,
        part: Range<usize>,
        out: &mut Floats,
    ) -> Result<(), BackendError> {
        let (width, length) = match rows {
            Rows::Bytes(width, table) => (width, table.len()),
            Rows::Floats(width, table) => (width, table.len()),
        };
        require(end * *width as usize <= length && part.end <= order.len())?;
        let (count, order) = (part.len() * *width as usize, order.slice(part));
        match rows {
            Rows::Bytes(_, table) => launch!(self, "gather_bytes", count, [out], width, table, &order, out),
            Rows::Floats(_, table) => launch!(self, "gather_floats", count, [out], width, table, &order, out),
        }
    }

    fn corrupt(
        &self,
        noise: Noise,
        key: u32,
        count: usize,
        clean: &Floats,
        out: &mut Floats,
    ) -> Result<(), BackendError> {
        let kind = noise.kind.index() as u32;
        launch!(self, "corrupt", count, [clean, out], &kind, &noise.level, &key, clean, out)
    }

    fn product(&self, product: Product, left: &Floats, right: &Floats, out: &mut Floats) -> Result<(), BackendError> {
        let Product { rows, inner, columns, transposed, scale, adds } = product;
        require(left.len() >= rows * inner && right.len() >= inner * columns && out.len() >= rows * columns)?;
        let side = |length: usize| i32::try_from(length).map_err(failed);
        // cuBLAS stores by columns, so it sees each matrix transposed, and multiplies them the other way round.
        let (m, n, k) = (side(columns)?, side(rows)?, side(inner)?);
        let (transa, lda) = if transposed[1] { (CUBLAS_OP_T, k) } else { (CUBLAS_OP_N, m) };
        let (transb, ldb) = if transposed[0] { (CUBLAS_OP_T, n) } else { (CUBLAS_OP_N, k) };
        let config = GemmConfig { transa, transb, m, n, k, alpha: scale, lda, ldb, beta: f32::from(adds), ldc: m };
        // SAFETY: the three lengths were checked against these sides.
        unsafe { self.blas.gemm(config, right, left, out) }.map_err(failed)
    }

    fn activate(
        &self,
        activation: Activation,
        count: usize,
        biases: &Floats,
        sums: &mut Floats,
        slopes: &mut Floats,
    ) -> Result<(), BackendError> {
        let (width, kind) = (biases.len() as u32, activation.index() as u32);
        require(width > 0)?;
        launch!(self, "activate", count, [sums, slopes], &width, &kind, biases, sums, slopes)
    }

    fn compare(
        &self,
        loss: Loss,
        count: usize,
        outputs: &Floats,
        targets: &Floats,
        out: &mut Floats,
    ) -> Result<(), BackendError> {
        let absolute = u32::from(loss == Loss::Absolute);
        launch!(self, "compare", count, [outputs, targets, out], &absolute, outputs, targets, out)
    }

    fn multiply(&self, count: usize, factors: &Floats, out: &mut Floats) -> Result<(), BackendError> {
        launch!(self, "multiply", count, [factors, out], factors, out)
    }

    fn adam(
        &self,
        step: AdamStep,
        gradient: &Floats,
        [means, squares]: &mut [Floats; 2],
        values: &mut Floats,
    ) -> Result<(), BackendError> {
        let (count, AdamStep { rate, keep, floor }) = (values.len(), step);
        launch!(
            self,
            "adam",
            count,
            [gradient, means, squares],
            &rate,
            &keep[0],
            &keep[1],
            &floor,
            gradient,
            means,
            squares,
            values
        )
    }
}

fn require(fits: bool) -> Result<(), BackendError> {
    if fits { Ok(()) } else { Err(BackendError("a buffer is too short for its operation".into())) }
}

fn failed(cause: impl std::fmt::Debug) -> BackendError {
    BackendError(format!("{cause:?}"))
}
