package search

// BM25F: a word's count in each field is weighted and scaled by the field's
// length, and the sum saturates.
var fieldWeights = [fieldCount]float64{nameField: 2, sourceField: 1.5, summaryField: 1, detailField: 0.5, schemaField: 0.3}

const (
	lengthDamping = 0.5 // b
	saturation    = 1.5 // k1
)

type posting struct {
	document int32
	strength float32
}

// invert lists, for each term, the documents that hold it.
func invert(documents []analysed, termCount int) [][]posting {
	postings := make([][]posting, termCount)
	usual := meanLengths(documents)
	for at, document := range documents {
		for f, terms := range document {
			weight := fieldWeights[f] / (1 - lengthDamping + lengthDamping*float64(len(terms))/usual[f])
			for _, t := range terms {
				list := postings[t]
				if len(list) == 0 || list[len(list)-1].document != int32(at) {
					list = append(list, posting{document: int32(at)})
					postings[t] = list
				}
				list[len(list)-1].strength += float32(weight)
			}
		}
	}
	for _, list := range postings {
		for at := range list {
			list[at].strength /= list[at].strength + saturation
		}
	}
	return postings
}

// meanLengths averages each field over the documents that have it.
func meanLengths(documents []analysed) (means [fieldCount]float64) {
	for f := range means {
		var total, filled int
		for _, document := range documents {
			total += len(document[f])
			filled += min(1, len(document[f]))
		}
		means[f] = float64(max(1, total)) / float64(max(1, filled))
	}
	return means
}
