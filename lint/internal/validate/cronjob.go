package validate

import (
	"errors"
	"path"
	"strings"
	"time"
	_ "time/tzdata" // so that time zones are known on a machine that has no database of them

	"github.com/robfig/cron/v3"
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/utils/ptr"
)

func cronJob(root *field, c *batchv1.CronJob) {
	const longestName = 52
	if dnsSubdomain.accepts(c.Name) {
		shortName(root.child("metadata").child("name"), c.Name, longestName, "the names of its Jobs add 11")
	}
	f, spec := root.child("spec"), &c.Spec
	schedule(f.child("schedule"), spec.Schedule)
	if zone := spec.TimeZone; zone != nil && known(*zone) && !isTimeZone(*zone) {
		f.child("timeZone").refuse("is %q, but must be a zone of the tz database, such as Etc/UTC or Europe/Paris", *zone)
	}
	enum(f.child("concurrencyPolicy"), spec.ConcurrencyPolicy)
	atLeast(f.child("startingDeadlineSeconds"), spec.StartingDeadlineSeconds, 0)
	atLeast(f.child("successfulJobsHistoryLimit"), spec.SuccessfulJobsHistoryLimit, 0)
	atLeast(f.child("failedJobsHistoryLimit"), spec.FailedJobsHistoryLimit, 0)

	at, template := f.child("jobTemplate"), &spec.JobTemplate
	templateMetadata(at.child("metadata"), &template.ObjectMeta)
	forbid(at.child("spec"), &template.Spec, "in a CronJob, whose Jobs each get their own", "selector")
	if ptr.Deref(template.Spec.ManualSelector, false) {
		at.child("spec").child("manualSelector").refuse("cannot be true in a CronJob")
	}
	jobSpec(at.child("spec"), &template.Spec)
}

func schedule(f *field, text string) {
	zoned := strings.Contains(text, "TZ")
	switch {
	case text == "":
		f.refuse("is missing")
	case !known(text):
	case zoned && f.version.enforces(29):
		f.refuse("is %q, but must not name a time zone; use timeZone", text)
	default:
		if err := parseSchedule(text); err != nil {
			f.refuse("is %q, which is not a cron schedule: %v", text, err)
		}
	}
}

func parseSchedule(text string) (err error) {
	// The parser panics on a time zone with nothing after it.
	defer func() {
		if recover() != nil {
			err = errors.New("it has no fields")
		}
	}()
	_, err = cron.ParseStandard(text)
	return err
}

func isTimeZone(name string) bool {
	// Go reads these two as UTC and as the machine's own zone.
	if name == "" || strings.EqualFold(name, "Local") || path.Clean(name) != name {
		return false
	}
	_, err := time.LoadLocation(name)
	return err == nil
}
