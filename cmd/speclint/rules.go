package main

import (
	"context"
	"io"

	"github.com/speclint/speclint/cmd/speclint/internal/draw"
	"github.com/speclint/speclint/lint"
)

func (s *session) policies(ctx context.Context) (*lint.Policies, error) {
	p, err := s.open(nil)
	if err != nil {
		return nil, err
	}
	return p.Policies(ctx)
}

func runRules(ctx context.Context, s *session) error {
	policies, err := s.policies(ctx)
	if err != nil {
		return err
	}
	listing := struct {
		Version int         `json:"version"`
		Rules   []lint.Rule `json:"rules"`
	}{1, policies.Rules()}
	return s.emitListing(listing, func(w io.Writer, look draw.Options) error { return draw.Rules(w, listing.Rules, look) })
}

func runExplain(ctx context.Context, s *session) error {
	policies, err := s.policies(ctx)
	if err != nil {
		return err
	}
	page, err := policies.Explain(s.operands[0])
	if err != nil {
		return err
	}
	return s.emitListing(page, func(w io.Writer, look draw.Options) error { return draw.Explanation(w, &page, look) })
}

func runTest(ctx context.Context, s *session) error {
	p, err := s.open(s.operands)
	if err != nil {
		return err
	}
	tests, err := p.TestPolicies(ctx)
	if err != nil {
		return err
	}
	if err := s.emitListing(tests, func(w io.Writer, look draw.Options) error { return draw.Tests(w, tests, look) }); err != nil {
		return err
	}
	if tests.Failed > 0 {
		return errFindings
	}
	return nil
}
