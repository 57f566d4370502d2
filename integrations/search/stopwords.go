package search

import "strings"

// Function words and courtesies. German ones that are English nouns ("bin",
// "hat", "war") are left out, as one query may hold both languages.
const (
	englishStopWords = `
		a an the this that these those some any all both each every either neither
		another other others such same own few many much more most less several
		i me my mine myself we us our ours ourselves you your yours yourself
		he him his himself she her hers herself it its itself they them their theirs themselves
		someone something anyone anything everyone everything nothing one ones
		what which who whom whose when where why how whether whatever
		am is are was were be been being have has had having do does did doing
		can cannot could may might must shall should will would
		d ll m re s t ve aren couldn didn doesn don hasn haven isn shouldn wasn weren wouldn
		about above across after against along among around as at before behind below between
		beyond by down during for from in inside into of off on onto out over per regarding
		since through throughout to toward towards under until up upon via with within without
		and or but nor if then else than because so though although while unless however
		no not yes also again already always even ever here there just only quite rather
		really still too very well yet
		hello hey hi please kindly thank thanks help let like need want`
	germanStopWords = `
		der die das den dem des ein eine einen einem einer eines kein keine keinen keinem keiner
		dies diese dieser dieses diesen diesem jede jeder jedes jeden jedem alle allen aller alles
		ich mich mir mein meine meinen meinem meiner meines du dich dir dein deine deinen deinem deiner
		er ihn ihm sein seine seinen seinem seiner sie ihr ihre ihren ihrem ihrer ihnen es sich
		wir uns unser unsere unseren unserem unserer euch euer eure etwas nichts jemand
		wer wen wem wessen wie wo wann warum wieso welche welcher welches welchen welchem
		bist ist sind seid waren habe hast haben habt hatte hatten werde wirst wird werden
		wurde wurden kann kannst können könnte könntest könnten muss musst müssen
		soll sollst sollen sollte darf dürfen willst wollen möchte möchten gibt
		ab auf aus bei beim bis durch für gegen hinter im ins mit nach neben ohne seit über um
		unter vom von vor während wegen zu zum zur zwischen
		und oder aber denn dass ob weil wenn als damit sondern
		ja nein nicht auch noch nur schon sehr mal doch dann da dort hier dazu davon
		hallo bitte danke gern gerne hilf helfen brauche`
)

var stopWords = func() map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(englishStopWords + germanStopWords) {
		set[fold(word)] = true
	}
	return set
}()
