package fault

import (
	"cmp"
	"fmt"

	"github.com/speclint/speclint/render/manifest"
)

// ErrorAt formats an error that starts with a position, if the span has a file.
func ErrorAt(at manifest.Span, format string, args ...any) error {
	err := fmt.Errorf(format, args...)
	if at.File == "" {
		return err
	}
	return fmt.Errorf("%s: %w", at.Position(), err)
}

// CompareSpans orders spans by file, line and column.
func CompareSpans(a, b manifest.Span) int {
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
}
