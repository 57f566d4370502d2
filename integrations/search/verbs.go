package search

import (
	"strings"

	"github.com/blevesearch/snowballstem/english"
)

// Every API names the same few operations, each in its own words. A line is
// one operation, in English and then German.
const operations = `
	create add make new erstellen erstelle anlegen lege hinzufügen füge
	get show read fetch retrieve view list zeigen zeige zeig anzeigen lesen lies abrufen auflisten
	search find lookup query suchen suche finden finde
	update edit change modify ändern ändere bearbeiten bearbeite aktualisieren aktualisiere
	delete remove erase löschen lösche entfernen entferne
	send post senden sende schicken schicke
	close resolve schließen schließe
	cancel abort abbrechen stornieren storniere
	run execute start ausführen starten starte`

// sameOperation maps a verb's stem to the stems on its line.
var sameOperation = func() map[string][]string {
	groups := map[string][]string{}
	for line := range strings.Lines(operations) {
		stems := stemsOf(line)
		for _, verb := range stems {
			groups[verb] = stems
		}
	}
	return groups
}()

func stemsOf(list string) []string {
	var stems []string
	for word := range strings.FieldsSeq(list) {
		stems = append(stems, stem(english.Stem, fold(word)))
	}
	return stems
}
