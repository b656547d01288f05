//! The centre and scale of one feature.

/// How a feature x is stored, as d = (x − `mean`)·`shrink`, and the spread of d.
///
/// All of these leave out the outliers, and the other values of d lie in [−1, 1].
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Column {
    pub(super) mean: f64,
    pub(super) shrink: f64,
    /// E d².
    pub(super) variance: f64,
    /// E |d|.
    pub(super) mean_deviation: f64,
    /// The |d| beyond which a value is an outlier. It is infinite if there are none.
    pub(super) radius: f64,
}
