package operator

import (
	"bytes"
	"embed"
	"io/fs"
	"slices"
	"sync"

	"github.com/speclint/speclint/internal/podmap"
	"github.com/speclint/speclint/internal/yamlfile"
)

// builtin has a file for each operator. A file is a configuration with only the key kinds.
//
//go:embed builtin/*.yaml
var builtin embed.FS

// A builtinFile is parsed only once a resource of one of its API groups is linted.
type builtinFile struct {
	text  []byte
	kinds func() []podmap.Kind
}

var builtinFiles = sync.OnceValue(func() []builtinFile {
	names, _ := fs.Glob(builtin, "builtin/*.yaml") // the pattern is valid
	files := make([]builtinFile, len(names))
	for i, name := range names {
		text, _ := builtin.ReadFile(name) // it is embedded
		files[i] = builtinFile{text, sync.OnceValue(func() []podmap.Kind { return parseBuiltin(name, text) })}
	}
	return files
})

func parseBuiltin(name string, text []byte) []podmap.Kind {
	var file struct {
		Kinds []podmap.Kind `json:"kinds"`
	}
	documents, err := yamlfile.Parse(name, text, yamlfile.Limits{})
	if err == nil {
		err = documents[0].Decode(&file)
	}
	if err != nil {
		panic(err) // a test reads every file
	}
	return file.Kinds
}

// Find returns the mapping of a kind, or nil. The user's own mappings go before those that are built in.
func Find(own []podmap.Kind, group, kind string) *podmap.Kind {
	matches := func(k podmap.Kind) bool {
		return (k.Kind == kind || k.Kind == "*") && (k.Group == "" || k.Group == group)
	}
	if i := slices.IndexFunc(own, matches); i >= 0 {
		return &own[i]
	}
	mention := []byte("group: " + group)
	for _, file := range builtinFiles() {
		if group == "" || !bytes.Contains(file.text, mention) {
			continue
		}
		if i := slices.IndexFunc(file.kinds(), matches); i >= 0 {
			return &file.kinds()[i]
		}
	}
	return nil
}
