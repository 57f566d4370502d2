package files

import "strings"

// NoFormula keeps a spreadsheet from running a CSV file's text.
func NoFormula(cell string) string {
	if start := strings.TrimLeft(cell, " \n"); start != "" && strings.ContainsRune("=+-@\t\r", rune(start[0])) {
		return "'" + cell
	}
	return cell
}
