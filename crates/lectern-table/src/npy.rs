//! NumPy's `.npy` files: a one-line header, then the values.

use std::io::Read;
use std::path::Path;

use lectern_host::files::{in_file, open, read_more};
use lectern_host::{Result, bail, memory, monitor};
use lectern_math::array::{Comparison, Element};
use lectern_math::{Array, Operand};

use crate::column::numbers_of;

const MAGIC: &[u8] = b"\x93NUMPY";

/// Reads a number, vector or matrix of floats, integers or booleans, in either order and either byte order.
pub fn load(path: &Path) -> Result<Operand> {
    open(path).and_then(|mut file| read(&mut file)).map_err(|error| in_file(path, error))
}

fn read(file: &mut dyn Read) -> Result<Operand> {
    let header = Header::read(file)?;
    let (rows, columns) = match header.shape[..] {
        [] => (1, 1),
        [length] => (1, length),
        [rows, columns] if header.column_major => (columns, rows),
        [rows, columns] => (rows, columns),
        _ => bail!("it holds an array of shape {:?}, but an array has two dimensions at most", header.shape;
            "reshape it in NumPy first, as in a.reshape(len(a), -1)"),
    };
    let (width, convert) = header.converter()?;
    let mut values = lectern_math::memory::zeros(rows, columns, "an array")?;
    let mut bytes = Vec::new();
    for part in values.as_slice_mut().expect("zeros are row-major").chunks_mut(1 << 15) {
        bytes.clear();
        if read_more(file, &mut bytes, part.len() * width)? {
            bail!("the file ends before its {} values do", rows * columns; "save or copy it again");
        }
        if header.kind.starts_with('>') {
            bytes.chunks_mut(width).for_each(<[u8]>::reverse);
        }
        convert(&bytes, part);
    }
    if width == 8 && !header.kind.contains('f') && values.iter().any(|x| x.abs() > (1u64 << 53) as f64) {
        monitor::warn("integers above 2**53 were rounded to the nearest float");
    }
    let values = match header.shape.len() {
        0 => values[[0, 0]].into(),
        1 => f64::array(values.into(), true).into(),
        _ => Array::from(if header.column_major { values.reversed_axes() } else { values }).into(),
    };
    if header.kind.ends_with("b1") { Comparison::NotEqual.apply(values, 0.0.into()) } else { Ok(values) }
}

struct Header {
    /// NumPy's name for the element type, such as `<f8`.
    kind: String,
    column_major: bool,
    shape: Vec<usize>,
}

type Converter = fn(&[u8], &mut [f64]);

impl Header {
    fn read(file: &mut dyn Read) -> Result<Self> {
        let mut next = |count| {
            let mut bytes = Vec::new();
            read_more(file, &mut bytes, count).map(|_| bytes)
        };
        let length_bytes = match next(8)?.strip_prefix(MAGIC) {
            Some([1, _]) => 2,
            Some([2 | 3, _]) => 4,
            _ => {
                bail!("this is not a .npy file"; "write one array with numpy.save; a .npz archive must be unzipped first")
            }
        };
        let length = next(length_bytes)?.iter().rev().fold(0, |length, &byte| length << 8 | usize::from(byte));
        match Self::parse(&String::from_utf8_lossy(&next(length.min(1 << 16))?)).filter(|_| length <= 1 << 16) {
            Some(header) => Ok(header),
            None => bail!("its header does not describe a plain array"; "records and damaged files cannot be read"),
        }
    }

    /// Reads `{'descr': '<f8', 'fortran_order': False, 'shape': (3, 2), }`.
    fn parse(text: &str) -> Option<Self> {
        let text = text.replace('"', "'").replace(' ', "");
        let after = |key: &str| Some(text.split_once(key)?.1);
        let sizes = after("'shape':(")?.split_once(')')?.0.split_terminator(',');
        Some(Self {
            kind: after("'descr':'")?.split_once('\'')?.0.to_owned(),
            column_major: after("'fortran_order':")?.starts_with("True"),
            shape: sizes.map(|size| size.parse().ok()).collect::<Option<_>>()?,
        })
    }

    /// The bytes in one value, and the loop that reads such values when they are little-endian.
    fn converter(&self) -> Result<(usize, Converter)> {
        macro_rules! reading {
            ($type:ty, $convert:expr) => {
                (size_of::<$type>(), |bytes, out| {
                    let values = bytes.as_chunks().0.iter().map(|bytes| <$type>::from_le_bytes(*bytes));
                    out.iter_mut().zip(values.map($convert)).for_each(|(out, value)| *out = value);
                })
            };
        }
        Ok(match self.kind.trim_start_matches(['<', '>', '|', '=']) {
            "f8" => reading!(f64, f64::from),
            "f4" => reading!(f32, f64::from),
            "f2" => reading!(u16, from_half),
            "i8" => reading!(i64, |x| x as f64),
            "u8" => reading!(u64, |x| x as f64),
            "i4" => reading!(i32, f64::from),
            "u4" => reading!(u32, f64::from),
            "i2" => reading!(i16, f64::from),
            "u2" => reading!(u16, f64::from),
            "i1" => reading!(i8, f64::from),
            "u1" | "b1" => reading!(u8, f64::from),
            _ => bail!("it holds values of type {:?}, not floats, integers or booleans", self.kind;
                "convert it in NumPy first, as in a.astype(float)"),
        })
    }
}

fn from_half(bits: u16) -> f64 {
    let fraction = f64::from(bits & 0x3ff) / 1024.0;
    let size = match i32::from(bits >> 10 & 0x1f) {
        0 => fraction * 2f64.powi(-14),
        31 if fraction == 0.0 => f64::INFINITY,
        31 => f64::NAN,
        exponent => (1.0 + fraction) * 2f64.powi(exponent - 15),
    };
    if bits >> 15 == 1 { -size } else { size }
}

/// The contents of a `.npy` file that holds `value`.
pub fn to_bytes(value: Operand) -> Result<Vec<u8>> {
    let (kind, width) = if value.is_boolean() { ("|b1", 1) } else { ("<f8", 8) };
    let shape: String = value.shape().iter().map(|size| format!("{size}, ")).collect();
    let array = value.into_array();
    // A matrix that is stored column by column is written so.
    let by_columns = array.numbers().is_some_and(|grid| !grid.is_standard_layout() && grid.t().is_standard_layout());
    let (array, order) = if by_columns { (array.t().ravel()?, "True") } else { (array.ravel()?, "False") };
    // Every header of ours fits in the 128 bytes after which the values start.
    let header = format!("{:117}\n", format!("{{'descr': '{kind}', 'fortran_order': {order}, 'shape': ({shape}), }}"));
    let mut bytes = memory::with_capacity(128 + width * array.len(), "the file")?;
    bytes.extend([MAGIC, &[1, 0, header.len() as u8, 0], header.as_bytes()].concat());
    array.mask().iter().for_each(|mask| bytes.extend(mask.iter().map(|&truth| u8::from(truth))));
    if !array.is_mask() {
        bytes.extend(numbers_of(&array)?.iter().flat_map(|number| number.to_le_bytes()));
    }
    Ok(bytes)
}
