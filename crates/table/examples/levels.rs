//! Builds a table in memory, and shows the levels that a search would count.

use hardcase_table::{Column, Table};

fn main() -> hardcase_core::Result<()> {
    let ages: Vec<_> = (0..40).map(|row| (row % 9 > 0).then_some(20 + row)).collect();
    let towns: Vec<_> = (0..40).map(|row| ["Oslo", "Rome", "Lima"][row % 3]).collect();
    let ill: Vec<_> = (0..40).map(|row| row > 25).collect();
    let features = vec![Column::new("age", ages), Column::new("town", towns)];
    let table = Table::new(features, Column::new("ill", ill))?;

    println!("{}", table.reading());
    for (feature, coded) in table.features().iter().zip(table.coded()?) {
        println!("{}: {}", feature.name(), coded.coding.names().join(" | "));
    }
    Ok(())
}
