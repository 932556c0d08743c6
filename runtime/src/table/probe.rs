//! Facts about a type, for the macros' const checks. They hold through aliases.

use std::marker::PhantomData;

use crate::call::Secret;

/// `Probe::<T>::FACT` is an inherent const for the types that the fact holds for. For all others,
/// the compiler falls back on the const of [`Otherwise`].
pub struct Probe<T>(PhantomData<T>);

/// The answers for a type that [`Probe`] knows nothing of.
pub trait Otherwise {
    const IS_OPTION: bool = false;
    const IS_SECRET: bool = false;
}

impl<T> Otherwise for Probe<T> {}

impl<T> Probe<Option<T>> {
    pub const IS_OPTION: bool = true;
}

impl<T> Probe<Secret<T>> {
    pub const IS_SECRET: bool = true;
}

impl<T> Probe<Option<Secret<T>>> {
    pub const IS_SECRET: bool = true;
}
