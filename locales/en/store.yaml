store.newer: "The database was written by a newer version of Errand. Upgrade this installation."
