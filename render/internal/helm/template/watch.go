package template

import "slices"

// Only returns a program that runs one template file, named as spans name it, and whose recorder lists the values that the
// file reads. It is much quicker to run than the whole chart.
func (p *Program) Only(source string) *Program {
	only := *p
	only.listsReads = true
	only.files = slices.DeleteFunc(slices.Clone(p.files), func(f file) bool { return f.source.Name != source })
	return &only
}
