//! The state folder: keys, draft recovery and activity.
