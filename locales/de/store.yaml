store.newer: "Die Datenbank stammt von einer neueren Errand-Version. Aktualisiere diese Installation."
