package catalog

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/speclint/speclint/internal/parallel"
	"github.com/speclint/speclint/rules"
)

// Library is the folder of the Rego that rules share. Every other folder is a rule.
const Library = "lib"

// Builtin returns the built-in rules in order of ID. The slice is shared, and must not be changed.
func Builtin() ([]Definition, error) { return builtin() }

var builtin = sync.OnceValues(func() ([]Definition, error) { return read(rules.FS) })

// read parses no Rego, and the metadata on every core, since every run waits for it.
func read(fsys fs.FS) ([]Definition, error) {
	folders, err := fs.ReadDir(fsys, ".")
	if err != nil {
		return nil, err
	}
	var all []Definition
	for _, folder := range folders {
		if folder.IsDir() && folder.Name() != Library {
			all = append(all, Definition{ID: folder.Name(), Rego: path.Join(folder.Name(), "rule.rego")})
		}
	}
	errs := parallel.Map(slices.Collect(slices.Chunk(all, 16)), func(batch []Definition) error { return readMetadata(fsys, batch) })
	return all, errors.Join(errs...)
}

// readMetadata fills in the rules from one YAML stream, because a decoder is costly to set up.
func readMetadata(fsys fs.FS, batch []Definition) error {
	var stream bytes.Buffer
	for i := range batch {
		rule := &batch[i]
		stream.WriteString("\n---\n")
		if source, err := fs.ReadFile(fsys, rule.Rego); err == nil {
			writeMetadata(&stream, source)
		} else if source, err = fs.ReadFile(fsys, path.Join(rule.ID, "rule.yaml")); err == nil {
			stream.Write(source)
			rule.Rego = ""
		} else {
			return fmt.Errorf("rules/%s has neither rule.rego nor rule.yaml", rule.ID)
		}
	}
	decoder := yaml.NewDecoder(&stream)
	decoder.KnownFields(true)
	for i := range batch {
		if err := batch[i].decode(decoder); err != nil {
			return fmt.Errorf("rules/%s: %w", batch[i].ID, err)
		}
	}
	return nil
}

// writeMetadata copies the YAML of the METADATA comment with which a rule's Rego starts.
func writeMetadata(to *bytes.Buffer, rego []byte) {
	for line := range bytes.Lines(rego) {
		text, isComment := bytes.CutPrefix(line, []byte("# "))
		if !isComment {
			return
		}
		if !bytes.HasPrefix(text, []byte("METADATA")) {
			to.Write(text)
		}
	}
}

func (r *Definition) decode(decoder *yaml.Decoder) error {
	var metadata struct {
		Title  string
		Custom Custom
	}
	if err := decoder.Decode(&metadata); err != nil {
		return err
	}
	r.Title, r.Custom = metadata.Title, metadata.Custom
	return r.complete()
}

// File returns a file of a built-in rule's folder, or nothing if there is none.
func File(id, name string) string {
	data, err := fs.ReadFile(rules.FS, path.Join(id, name))
	if err != nil {
		return ""
	}
	return string(data)
}
