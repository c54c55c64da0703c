//! The functions that scripts call. Those under `native` are for the prelude alone.

mod data;
mod draw;
mod support;
mod tables;
mod widgets;

use super::raw::Binding;

pub(super) fn bindings() -> impl Iterator<Item = &'static Binding> {
    [draw::BINDINGS, data::BINDINGS, widgets::BINDINGS, support::BINDINGS].into_iter().flatten()
}

/// A list of bindings, each as `"name"(parameters) => function`.
macro_rules! list {
    ($($name:literal($($parameter:ident),*) => $run:expr,)+) => {
        pub(super) const BINDINGS: &[$crate::script::raw::Binding] = &[$({
            use $crate::script::raw::{Binding, Body, Signature};
            struct This;
            impl Body for This {
                const SIGNATURE: &Signature = &Signature { name: $name, parameters: &[$(stringify!($parameter)),*] };
                const RUN: fn(&Call<'_>) -> Result<Return> = $run;
            }
            Binding::of::<This>()
        }),+];
    };
}

use list;
