//! Lays out a whole table as the root node, in memory that follows the number of its cells.

use hardcase_core::{Control, Result, check_memory};
use hardcase_cube::Batch;
use rayon::prelude::*;

use super::chain::{Chain, ChainKind, Cut, chains_of, has_thresholds};
use super::lists::{CategoryList, KeyedRow, ThresholdList, sorted};
use super::node::Node;
use super::scale::{Scale, Subclass};
use crate::coded::CodedTable;
use crate::objective::Loss;

/// The most thresholds of a column that is held as planes. Planes are counted 32 rows at a time, and
/// a list one row at a time, so the two take about equally long here.
const MAX_THRESHOLD_PLANES: usize = if cfg!(test) { 3 } else { 24 };
/// This many planes take the same memory as one list.
const PLANES_PER_LIST: usize = if cfg!(test) { 3 } else { 8 * size_of::<KeyedRow>() };
/// Planes have the faster kernels, so categories are held as planes while those take under this many
/// bits in all, even where lists would be smaller. It is 16 MB.
const SMALL_TABLE_BITS: usize = if cfg!(test) { 0 } else { 1 << 27 };

/// The root of `table`, and the chains that its cuts refer to.
pub(super) fn root_of(
    table: &CodedTable,
    loss: &Loss,
    scale: &Scale,
    control: &Control,
) -> Result<(Node, Vec<Chain>)> {
    let rows = table.rows();
    let most_category_planes =
        PLANES_PER_LIST.max(SMALL_TABLE_BITS / (rows * table.columns()).max(1));
    let mut chains = Vec::new();
    let mut plane_cuts = Vec::new();
    let mut threshold_chains = Vec::new();
    let mut category_chains = Vec::new();
    for column in 0..table.columns() {
        control.check()?;
        let coded = table.column(column);
        let own = chains_of(coded);
        let numbers = chains.len() as u32..(chains.len() + own.len()) as u32;
        chains.extend(own.iter().map(|&(kind, _)| Chain { column, kind }));
        let cuts: usize = own.iter().map(|(_, keys)| keys.len()).sum();
        match has_thresholds(coded) {
            true if coded.values() as usize > MAX_THRESHOLD_PLANES + 1 => {
                threshold_chains.extend(numbers)
            }
            false if cuts > most_category_planes => category_chains.push((column, numbers)),
            _ => {
                let cuts_of =
                    |(chain, (_, keys))| Iterator::map(keys, move |key| Cut { chain, key });
                plane_cuts.extend(numbers.zip(own).flat_map(cuts_of));
            }
        }
    }

    let bytes =
        Node::bytes_for(rows, plane_cuts.len(), threshold_chains.len() + category_chains.len());
    check_memory(bytes as f64, "the splits of this table")?;

    let mut by_subclass: Vec<usize> = (0..rows).collect();
    by_subclass.sort_by_key(|&row| table.subclasses()[row]);
    let by_subclass = &by_subclass;
    let planes = Batch::from_planes(plane_cuts.len(), rows, |i, plane| {
        let Chain { column, kind } = chains[plane_cuts[i].chain as usize];
        plane.copy_from_slice(kind.left_of(table.column(column), plane_cuts[i].key).words());
    })
    .gather(by_subclass);
    let thresholds = threshold_chains.into_par_iter().map(|chain| {
        control.check()?;
        let Chain { column, kind } = chains[chain as usize];
        let coded = table.column(column);
        let entries = sorted(by_subclass.iter().map(|&row| kind.key(coded.value(row))));
        Ok(ThresholdList { chain, missing_first: kind == ChainKind::MissingFirst, entries })
    });
    let categories = category_chains.into_par_iter().map(|(column, chains)| {
        control.check()?;
        let coded = table.column(column);
        let entries = sorted(by_subclass.iter().map(|&row| chains.start + coded.level(row)));
        Ok(CategoryList { gap_key: coded.has_gaps.then_some(chains.end - 1), chains, entries })
    });
    let root = Node {
        rows,
        subclasses: subclasses(table, loss, scale),
        planes,
        plane_cuts,
        thresholds: thresholds.collect::<Result<_>>()?,
        categories: categories.collect::<Result<_>>()?,
    };
    Ok((root.tidied(), chains))
}

/// The subclasses that have any rows, once the rows are sorted by subclass.
fn subclasses(table: &CodedTable, loss: &Loss, scale: &Scale) -> Vec<Subclass> {
    let mut end = 0;
    let present = table.totals().iter().enumerate().filter(|&(_, &rows)| rows > 0);
    let subclass = |(index, &rows): (usize, &u32)| {
        end += rows as usize;
        Subclass {
            rows: end - rows as usize..end,
            stratum: index / table.classes(),
            weight: (loss.weights[index] * scale.unit).round(),
        }
    };
    present.map(subclass).collect()
}
