use hardcase_cube::{Batch, Bits, PointIndex, Sample, Seed};

use crate::EDGES;

#[test]
fn bit_vectors_behave_like_vectors_of_bool() {
    let rng = &mut Seed::new(0).rng();
    for (m, n) in EDGES.into_iter().flat_map(|m| EDGES.map(|n| (m, n))) {
        let a = Bits::uniform(m, rng);
        let b = Bits::uniform(n, rng);
        let mut joined = a.clone();
        joined.append(&b);
        assert_eq!(joined, a.iter().chain(b.iter()).collect());
        assert_eq!((joined.slice(0..m), joined.slice(m..m + n)), (a.clone(), b));
        assert_eq!(!a.clone(), a.iter().map(|bit| !bit).collect());
        assert_eq!(a.ones().collect::<Vec<_>>(), (0..m).filter(|&i| a.get(i)).collect::<Vec<_>>());
        assert_eq!(a.count_ones(), a.ones().count());
        let other = Bits::uniform(m, rng);
        assert_eq!(a.dot(&other), a.ones().filter(|&i| other.get(i)).count() % 2 == 1);
    }
}

#[test]
fn batches_keep_their_points_through_every_rearrangement() {
    let rng = &mut Seed::new(1).rng();
    for (dim, len) in EDGES.into_iter().flat_map(|dim| EDGES.map(|len| (dim, len))) {
        let sample = Sample::new(Batch::uniform(dim, len, rng), Bits::uniform(len, rng));
        let batch = sample.points();
        assert!(batch.points().eq((0..len).map(|j| batch.point(j))));
        assert_eq!(&Batch::from_points(dim, batch.points()), batch);
        let parts = [sample.slice(0..len / 3), sample.slice(len / 3..len)];
        assert_eq!(Sample::concat(dim, &parts), sample);
        let keep = Bits::uniform(len, rng);
        assert_eq!(sample.select(&keep), sample.gather(&keep.ones().collect::<Vec<_>>()));
    }
}

#[test]
fn counting_puts_variable_i_in_bit_i() {
    let batch = Batch::counting(80, 192..1000);
    for (point, index) in batch.points().zip(192u64..) {
        assert_eq!(point.words(), [index, 0]);
    }
}

#[test]
fn equal_points_get_equal_numbers() {
    for dim in [63, 64, 65] {
        let distinct = Batch::uniform(dim, 3, &mut Seed::new(2).rng());
        let mut index = PointIndex::new(dim);
        assert_eq!(index.number(&distinct.gather(&[2, 2, 0])), [0, 0, 1]);
        assert_eq!(index.number(&distinct), [1, 2, 0]);
    }
}
