package values

import (
	"io"
	"log"
	"regexp"
	"sync"
)

// dropHelmWarnings keeps chartutil's warnings out of the standard logger, which is the only place that it can write
// them. They quote values, which may be secrets. All else that the program logs passes through.
var dropHelmWarnings = sync.OnceFunc(func() {
	warning := regexp.MustCompile(`warning: (skipping globals|skipped value for|cannot overwrite table|destination for)|` +
		`Conflict: cannot merge map onto non-map|is table\. Skipping|` +
		`Warning: (Condition path|PathValue returned|Tag '|ImportValues missing)`)
	log.SetOutput(filteredWriter{next: log.Writer(), drop: warning})
})

// A filteredWriter drops the log entries that match a pattern.
type filteredWriter struct {
	next io.Writer
	drop *regexp.Regexp
}

func (w filteredWriter) Write(entry []byte) (int, error) {
	if w.drop.Match(entry) {
		return len(entry), nil
	}
	return w.next.Write(entry)
}
