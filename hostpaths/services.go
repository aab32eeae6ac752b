package hostpaths

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/coreos/go-systemd/v22/dbus"
	godbus "github.com/godbus/dbus/v5"
)

const (
	queryTimeout = 5 * time.Second
	jobTimeout   = 30 * time.Second // The wait for a unit to start or stop.
)

// Unit is one systemd unit.
type Unit struct {
	Name   string `json:"name"` // Its own name, if it was asked for by an alias.
	Exists bool   `json:"exists"`
	Active bool   `json:"active"`
}

// Unit looks up one unit, loaded or not.
func (r *Root) Unit(ctx context.Context, name string) (Unit, error) {
	return Ask(r, "systemd/unit/"+name, func() (unit Unit, err error) {
		err = r.callSystemd(ctx, queryTimeout, func(ctx context.Context, bus *dbus.Conn) error {
			found, err := bus.ListUnitsByNamesContext(ctx, []string{name})
			unit.Name = name
			for _, status := range found {
				active := !slices.Contains([]string{"inactive", "failed", "deactivating"}, status.ActiveState)
				unit = Unit{Name: status.Name, Exists: status.LoadState != "not-found", Active: active}
			}
			return err
		})
		return unit, err
	})
}

// UnitCasualties lists the other units that systemd may stop when this one is stopped or started.
func (r *Root) UnitCasualties(ctx context.Context, name string) ([]string, error) {
	const limit = 256
	return Ask(r, "systemd/casualties/"+name, func() ([]string, error) {
		units := []string{name}
		err := r.callSystemd(ctx, queryTimeout, func(ctx context.Context, bus *dbus.Conn) error {
			for i := 0; i < len(units) && i < limit; i++ {
				properties, err := bus.GetUnitPropertiesContext(ctx, units[i])
				if err != nil {
					return err
				}
				relations := []string{"RequiredBy", "RequisiteOf", "BoundBy", "ConsistsOf", "PropagatesStopTo"}
				if i == 0 {
					relations = append(relations, "Conflicts", "ConflictedBy")
				}
				for _, relation := range relations {
					related, _ := properties[relation].([]string)
					for _, other := range related {
						if other != "shutdown.target" && !slices.Contains(units, other) { // Everything conflicts with that.
							units = append(units, other)
						}
					}
				}
			}
			return nil
		})
		return units[1:], err
	})
}

// SetUnitActive starts or stops a unit, and waits until systemd has done so.
func (r *Root) SetUnitActive(ctx context.Context, name string, active bool) error {
	if err := r.writable(); err != nil {
		return err
	}
	return r.callSystemd(ctx, jobTimeout, func(ctx context.Context, bus *dbus.Conn) error {
		request, done := bus.StopUnitContext, make(chan string, 1)
		if active {
			request = bus.StartUnitContext
		}
		// A nil error only means that the job is queued.
		if _, err := request(ctx, name, "replace", done); err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("waiting for systemd: %w", ctx.Err())
		case result := <-done:
			if result != "done" {
				return fmt.Errorf("systemd's job ended with %q; see `journalctl -u %s`", result, name)
			}
			return nil
		}
	})
}

// callSystemd sets a deadline, and turns the bus's refusals into [fs.ErrPermission].
func (r *Root) callSystemd(ctx context.Context, limit time.Duration, use func(context.Context, *dbus.Conn) error) error {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	err := r.withSystemd(ctx, func(bus *dbus.Conn) error { return use(ctx, bus) })
	if refusal, ok := errors.AsType[godbus.Error](err); ok &&
		(strings.HasSuffix(refusal.Name, ".AccessDenied") || strings.HasSuffix(refusal.Name, ".InteractiveAuthorizationRequired")) {
		return fmt.Errorf("%w: %w", fs.ErrPermission, err)
	}
	return err
}
