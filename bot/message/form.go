package message

// Form asks for values that must not be typed into a conversation. One
// description serves a chat app's dialog and a page.
type Form struct {
	// Action and ID come back with the values.
	Action Action
	ID     string

	Title  string
	Intro  string
	Inputs []Input
	Submit string
	Cancel string
}

// Input is one text to enter.
type Input struct {
	Name  string
	Label string
	Help  string
	// Secret values are hidden where the surface can hide them, and never shown again.
	Secret    bool
	Optional  bool
	Multiline bool
}
