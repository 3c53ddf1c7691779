//! Typed arrays: interleaved, quantized, sparse or with no data at all.

use std::borrow::Cow;

use gltf::json::{self, accessor::ComponentType};

use super::{
    buffers::Buffers,
    document::{item, known},
};
use crate::io::{Cause, error::invalid, limits};

/// An array whose every element lies inside `bytes`.
pub struct Accessor<'a> {
    pub count: usize,
    /// Components in an element.
    pub width: usize,
    component: ComponentType,
    /// Brings a normalized integer to the range −1 to 1.
    divisor: Option<f32>,
    stride: usize,
    bytes: Cow<'a, [u8]>,
}

impl<'a> Accessor<'a> {
    /// Opens accessor `index`, which must have `count` elements if that is given.
    pub fn open(buffers: &'a Buffers, index: usize, count: Option<usize>) -> Result<Self, Cause> {
        let source = item(&buffers.root.accessors, index, "accessor")?;
        Self::read(buffers, source, count).map_err(|cause| cause.within(format_args!("accessor {index}")))
    }

    /// Numbers that a decoder produced for `source`, not yet normalized.
    pub fn decoded(source: &json::Accessor, numbers: &[f32]) -> Result<Self, Cause> {
        let layout = Self::empty(source)?;
        Ok(Self {
            count: numbers.len() / layout.width,
            component: ComponentType::F32,
            stride: layout.width * 4,
            bytes: numbers.iter().flat_map(|number| number.to_le_bytes()).collect(),
            ..layout
        })
    }

    fn empty(source: &json::Accessor) -> Result<Self, Cause> {
        let component = known(source.component_type, "component type")?.0;
        let width = known(source.type_, "element type")?.multiplicity();
        let largest = match component {
            ComponentType::I8 => Some(127.0),
            ComponentType::U8 => Some(255.0),
            ComponentType::I16 => Some(32_767.0),
            ComponentType::U16 => Some(65_535.0),
            ComponentType::U32 | ComponentType::F32 => None,
        };
        let divisor = largest.filter(|_| source.normalized);
        Ok(Self {
            count: 0,
            width,
            component,
            divisor,
            stride: width * component.size(),
            bytes: Cow::default(),
        })
    }

    fn read(buffers: &'a Buffers, source: &json::Accessor, expected: Option<usize>) -> Result<Self, Cause> {
        let count = usize::try_from(source.count.0).unwrap_or(usize::MAX);
        if let Some(expected) = expected.filter(|&expected| expected != count) {
            return Err(invalid!("it has {count} elements, and {expected} are needed"));
        }
        let mut accessor = Self { count, ..Self::empty(source)? };
        if let Some(view) = source.buffer_view {
            accessor =
                accessor.over(buffers, view.value(), source.byte_offset.map_or(0, |offset| offset.0))?;
        } else {
            if expected.is_none() {
                limits::UNSTORED_ELEMENTS.check(source.count.0)?;
            }
            (accessor.bytes, accessor.stride) = (vec![0; accessor.element_size()].into(), 0);
        }
        match &source.sparse {
            Some(sparse) => accessor.patched(buffers, source, sparse),
            None => Ok(accessor),
        }
    }

    fn over(self, buffers: &'a Buffers, view: usize, offset: u64) -> Result<Self, Cause> {
        let (bytes, stride) = buffers.view(view)?;
        let (size, count) = (self.element_size(), self.count);
        let stride = stride.unwrap_or(size);
        if stride < size {
            return Err(invalid!("elements of {size} bytes cannot be {stride} bytes apart"));
        }
        let length = count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
        let range = usize::try_from(offset).ok().and_then(|offset| bytes.get(offset..)?.get(..length));
        let bytes = range.ok_or_else(|| {
            invalid!("{count} elements do not fit in a buffer view of {} bytes", bytes.len())
        })?;
        Ok(Self { bytes: bytes.into(), stride, ..self })
    }

    fn patched(
        self,
        buffers: &'a Buffers,
        source: &json::Accessor,
        sparse: &json::accessor::sparse::Sparse,
    ) -> Result<Self, Cause> {
        let count = usize::try_from(sparse.count.0).unwrap_or(usize::MAX);
        let component = known(sparse.indices.component_type, "sparse index type")?.0;
        let places = Self { count, width: 1, component, ..Self::empty(source)? };
        let places =
            places.over(buffers, sparse.indices.buffer_view.value(), sparse.indices.byte_offset.0)?;
        let values = Self { count, ..Self::empty(source)? };
        let values = values.over(buffers, sparse.values.buffer_view.value(), sparse.values.byte_offset.0)?;
        let size = self.element_size();
        buffers.budget.spend(self.count, size)?;
        let mut bytes: Vec<u8> = (0..self.count).flat_map(|index| self.element(index)).copied().collect();
        for (patch, place) in places.indices()?.into_iter().enumerate() {
            if place as usize >= self.count {
                return Err(invalid!("sparse index {place} is past the {} elements", self.count));
            }
            bytes[place as usize * size..][..size].copy_from_slice(values.element(patch));
        }
        Ok(Self { bytes: bytes.into(), stride: size, ..self })
    }

    fn element_size(&self) -> usize {
        self.width * self.component.size()
    }

    fn element(&self, index: usize) -> &[u8] {
        &self.bytes[index * self.stride..][..self.element_size()]
    }

    /// One component of one element.
    pub fn number(&self, index: usize, component: usize) -> f32 {
        let b = &self.element(index)[component * self.component.size()..];
        let number = match self.component {
            ComponentType::I8 => f32::from(b[0].cast_signed()),
            ComponentType::U8 => f32::from(b[0]),
            ComponentType::I16 => f32::from(i16::from_le_bytes([b[0], b[1]])),
            ComponentType::U16 => f32::from(u16::from_le_bytes([b[0], b[1]])),
            ComponentType::U32 => u32::from_le_bytes([b[0], b[1], b[2], b[3]]) as f32,
            ComponentType::F32 => f32::from_le_bytes([b[0], b[1], b[2], b[3]]),
        };
        self.divisor.map_or(number, |divisor| (number / divisor).max(-1.0))
    }

    /// The chosen elements, which must have `N` components.
    pub fn gather<const N: usize, T: From<[f32; N]>>(
        &self,
        buffers: &Buffers,
        chosen: impl ExactSizeIterator<Item = usize>,
    ) -> Result<Vec<T>, Cause> {
        if self.width != N {
            return Err(invalid!("an accessor has {} components where {N} are needed", self.width));
        }
        buffers.budget.spend(chosen.len(), size_of::<T>())?;
        Ok(chosen
            .map(|index| std::array::from_fn(|component| self.number(index, component)).into())
            .collect())
    }

    pub fn all<const N: usize, T: From<[f32; N]>>(&self, buffers: &Buffers) -> Result<Vec<T>, Cause> {
        self.gather(buffers, 0..self.count)
    }

    pub fn indices(&self) -> Result<Vec<u32>, Cause> {
        if self.width != 1 || self.component == ComponentType::F32 {
            return Err(invalid!("indices must be single integers"));
        }
        let little_endian =
            |bytes: &[u8]| bytes.iter().rev().fold(0, |sum, &byte| sum << 8 | u32::from(byte));
        Ok((0..self.count).map(|index| little_endian(self.element(index))).collect())
    }
}
