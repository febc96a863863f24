package remote

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"time"
)

const (
	tries = 4
	// firstWait is the wait after the first try. It doubles after each.
	firstWait = 500 * time.Millisecond
	// longestWait is the longest Retry-After that is waited for.
	longestWait = 2 * time.Minute
	// longestTry ends a transfer that a server keeps alive with a trickle.
	longestTry = 15 * time.Minute
)

// retry runs fetch until it succeeds, or fails for a cause that will not pass.
func (p *Puller) retry(ctx context.Context, l login, most limit, fetch func(*transfer) error) error {
	for try := 1; ; try++ {
		err := p.try(ctx, l, most, fetch)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case !mayPass(err):
			return err
		case try == tries:
			return fmt.Errorf("%w (tried %d times)", err, tries)
		}
		status, ok := errors.AsType[*statusError](err)
		switch {
		case ok && status.retryAfter > longestWait:
			return fmt.Errorf("%w, and asks to be tried again in %s", err, status.retryAfter.Round(time.Second))
		case ok && status.retryAfter > 0:
			p.pauses.Store(status.host, time.Now().Add(status.retryAfter))
		}
		if err := p.sleep(ctx, firstWait<<(try-1)); err != nil {
			return err
		}
	}
}

func (p *Puller) try(ctx context.Context, l login, most limit, fetch func(*transfer) error) error {
	ctx, stop := context.WithTimeoutCause(ctx, longestTry, refusal(fmt.Sprintf("it took longer than the limit of %s", longestTry)))
	defer stop()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	t := &transfer{puller: p, ctx: ctx, login: l, limit: most}
	t.watchdog = time.AfterFunc(p.stall, func() { cancel(fmt.Errorf("the server sent nothing for %s", p.stall)) })
	defer t.watchdog.Stop()
	return t.cause(fetch(t))
}

// waitFor holds back every request to a host that has sent Retry-After, and not only the one that it answered so.
func (p *Puller) waitFor(ctx context.Context, host string) error {
	until, paused := p.pauses.Load(host)
	if !paused {
		return nil
	}
	return p.sleep(ctx, time.Until(until.(time.Time)))
}

func sleep(ctx context.Context, wait time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(wait):
		return nil
	}
}

// A requestError is a failure to get an answer, as against a fault in what was received.
type requestError struct{ cause error }

func (e *requestError) Error() string { return e.cause.Error() }
func (e *requestError) Unwrap() error { return e.cause }

// mayPass reports whether another try could succeed.
func mayPass(err error) bool {
	if _, ok := errors.AsType[*requestError](err); !ok {
		return false
	}
	if status, ok := errors.AsType[*statusError](err); ok {
		return status.code == http.StatusRequestTimeout || status.code == http.StatusTooManyRequests ||
			status.code >= http.StatusInternalServerError && status.code != http.StatusNotImplemented
	}
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return !lookup.IsNotFound
	}
	_, refused := errors.AsType[refusal](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return !refused && !untrusted && !answersWithoutTLS(err)
}

func answersWithoutTLS(err error) bool {
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	return notTLS
}

// A statusError is an answer with a status of 400 or above.
type statusError struct {
	code       int
	host, path string
	retryAfter time.Duration
}

func newStatusError(response *http.Response) *statusError {
	e := &statusError{code: response.StatusCode, host: response.Request.URL.Host, path: response.Request.URL.EscapedPath()}
	header := response.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(header, 10, 31); err == nil {
		e.retryAfter = time.Duration(seconds) * time.Second
	} else if date, err := http.ParseTime(header); err == nil {
		e.retryAfter = time.Until(date)
	}
	return e
}

func (e *statusError) Error() string {
	return fmt.Sprintf("%s answered %d %s for %s", e.host, e.code, http.StatusText(e.code), e.path)
}

// isDenied reports whether a server wants credentials, or other ones.
func isDenied(err error) bool {
	status, ok := errors.AsType[*statusError](err)
	return ok && (status.code == http.StatusUnauthorized || status.code == http.StatusForbidden)
}

// withLoginAdvice adds to a denial how the user can log in.
func withLoginAdvice(err error, advice string) error {
	if isDenied(err) {
		return fmt.Errorf("%w; if it needs credentials, %s", err, advice)
	}
	return err
}
