//! The columns of the list's table, and which of them it is sorted by.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Column {
    Name,
    #[default]
    Folder,
    Access,
    Description,
    Size,
    Problems,
    Changed,
    Use,
}

impl Column {
    pub const ALL: [Self; 8] = [
        Self::Name,
        Self::Folder,
        Self::Access,
        Self::Description,
        Self::Size,
        Self::Problems,
        Self::Changed,
        Self::Use,
    ];

    /// Whether the largest values come first, unless the order is reversed.
    pub fn is_descending(self) -> bool {
        matches!(self, Self::Size | Self::Problems | Self::Use)
    }
}

/// By default, the rows keep the order of the tree, or of the filter's best matches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sort {
    pub column: Column,
    pub is_reversed: bool,
}

impl Sort {
    pub fn by_next_column(self) -> Self {
        let column = Column::ALL[(self.column as usize + 1) % Column::ALL.len()];
        let is_reversed = false;
        Self {
            column,
            is_reversed,
        }
    }

    pub fn reversed(self) -> Self {
        let is_reversed = !self.is_reversed;
        Self {
            is_reversed,
            ..self
        }
    }
}
