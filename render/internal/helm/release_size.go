package helm

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/internal/helm/template"
	"github.com/speclint/speclint/render/manifest"
)

// A releaseRecord has the fields of Helm's release.Release that take room.
type releaseRecord struct {
	Chart    *chart.Chart `json:"chart"`
	Manifest string       `json:"manifest"`
}

// noteReleaseSize reports a release whose record does not fit in the Secret in which Helm keeps it. The record has the
// chart without its dependencies, and all that the templates print.
func (r *rendering) noteReleaseSize(result template.Result) {
	var printed []string
	size := r.root.Size
	for _, output := range result.Outputs {
		text, _ := output.Value.Data.(string)
		if strings.TrimSpace(text) != "" {
			printed, size = append(printed, "---\n# Source: "+output.Name+"\n", text), size+int64(len(text))
		}
	}
	// Text that does not compress at all grows by a third for base64, and by a little for JSON.
	if size < corev1.MaxSecretSize*2/3 {
		return
	}
	kept := r.storedChart()
	if roughStoredSize(kept, printed) <= corev1.MaxSecretSize*9/10 {
		return
	}
	encoded, err := json.Marshal(releaseRecord{Chart: kept, Manifest: strings.Join(printed, "")})
	if err != nil {
		return
	}
	stored := storedSize(encoded, gzip.BestCompression)
	// The record also has times, the values that were given and the hooks' state, so one that nearly fits may not.
	const nearly = corev1.MaxSecretSize * 97 / 100
	if stored < nearly {
		return
	}
	r.log.Problems = append(r.log.Problems, manifest.Problem{
		Rule: manifest.ReleaseTooLarge, Warning: stored <= corev1.MaxSecretSize*103/100,
		Message: fmt.Sprintf("Helm's record of the release takes about %d KiB, and the Secret that holds it at most %d KiB; %s",
			stored>>10, corev1.MaxSecretSize>>10, r.largestPart(result)),
		At: cmp.Or(r.At, r.sources.file(path.Join(r.root.Dir, "Chart.yaml"))),
	})
}

// storedChart returns the parts of the chart that Helm's record has.
func (r *rendering) storedChart() *chart.Chart {
	stored := &chart.Chart{Metadata: r.root.Metadata, Schema: r.root.Schema}
	for _, name := range slices.Sorted(maps.Keys(r.root.Templates)) {
		stored.Templates = append(stored.Templates, &chart.File{Name: name, Data: []byte(r.root.Templates[name].Text)})
	}
	for _, name := range slices.Sorted(maps.Keys(r.root.Files)) {
		stored.Files = append(stored.Files, &chart.File{Name: name, Data: r.root.Files[name]})
	}
	for _, document := range r.root.Values {
		_ = json.Unmarshal(yamlfile.AppendJSON(nil, document.Root), &stored.Values) // rendering has read them as a mapping
	}
	return stored
}

// storedSize returns the size of a record as Helm's storage driver writes it: gzipped, and then in base64.
func storedSize(record []byte, level int) int {
	return storedSizeOfStream(level, func(writer io.Writer) { _, _ = writer.Write(record) })
}

// storedSizeOfStream is storedSize for a record that is written in pieces. No write can fail.
func storedSizeOfStream(level int, write func(io.Writer)) int {
	var compressed bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&compressed, level) // the level is valid, and a Buffer takes all that it is given
	write(writer)
	_ = writer.Close()
	return base64.StdEncoding.EncodedLen(compressed.Len())
}

// roughStoredSize estimates storedSize in a fraction of its time and memory, which settles most large releases. The fastest
// compression makes the estimate too high. Text that is not escaped for JSON makes it a few percent too low.
func roughStoredSize(kept *chart.Chart, printed []string) int {
	withoutFiles := *kept
	withoutFiles.Templates, withoutFiles.Files = nil, nil
	return storedSizeOfStream(gzip.BestSpeed, func(writer io.Writer) {
		encoder := json.NewEncoder(writer)
		_ = encoder.Encode(withoutFiles)
		for _, file := range slices.Concat(kept.Templates, kept.Files) {
			_ = encoder.Encode(file)
		}
		for _, text := range printed {
			_, _ = io.WriteString(writer, text)
		}
	})
}

// largestPart says which file or template's output takes the most room in the record.
func (r *rendering) largestPart(result template.Result) string {
	largest, description := 0, ""
	weigh := func(data []byte, what string) {
		if size := storedSize(data, gzip.BestSpeed); size > largest {
			largest, description = size, what
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.root.Files)) {
		weigh(r.root.Files[name], "its largest part is the file "+name+", which .helmignore can leave out if nothing reads it")
	}
	for _, output := range result.Outputs {
		text, _ := output.Value.Data.(string)
		weigh([]byte(text), "its largest part is what "+output.Name+" prints")
	}
	return description
}
