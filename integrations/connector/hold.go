package connector

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"regexp"
	"strings"
	"time"

	"errand/integrations/tunnel"
	"errand/models"
	"errand/models/passes"
)

const (
	recheckEvery = time.Second
	// A tunnel's row outlasts its process by rowLife at most.
	renewEvery, rowLife = 5 * time.Second, 20 * time.Second
	// mostTunnels leaves room for copies of a connector, and for rows that have yet to lapse.
	mostTunnels = 8
	shortestKey = 26
)

// ErrUnknown refuses a key that is not enrolled, and a token that is spent.
var ErrUnknown = errors.New("unknown connector")

var plainVersion = regexp.MustCompile(`^[\w.+()-]{1,64}$`)

// Taker takes over an accepted socket, and returns when it has ended.
type Taker func(socket net.Conn)

// Admit checks a connector's request for a tunnel, and enrols its key if it brings a token.
func (h *Hub) Admit(ctx context.Context, header http.Header) (Taker, error) {
	key, _ := strings.CutPrefix(header.Get("Authorization"), "Bearer ")
	if len(key) < shortestKey || !passes.IsSecret(key) {
		return nil, ErrUnknown
	}
	c, err := models.Optional[models.Connector](h.store.Everywhere(ctx).Where("key_hash = ?", passes.Hash(key)))
	if c == nil && err == nil {
		c, err = h.redeem(ctx, header.Get(tunnel.TokenHeader), passes.Hash(key))
	}
	if err != nil {
		return nil, err
	}
	c.Version = plainVersion.FindString(header.Get(tunnel.VersionHeader))
	return func(socket net.Conn) { h.hold(c, socket) }, nil
}

func (h *Hub) redeem(ctx context.Context, token string, key models.ID) (*models.Connector, error) {
	c, err := models.Optional[models.Connector](h.store.Everywhere(ctx).Where("token_hash = ? AND token_until > ?", passes.Hash(token), models.Now()))
	if c == nil {
		return nil, cmp.Or(err, ErrUnknown)
	}
	return c, h.store.Configure(ctx, models.Actor{Workspace: c.WorkspaceID, Via: "connector"}, func(tx *models.Tx) error {
		if spent, err := enrol(tx, c, key); !spent || err != nil {
			return cmp.Or(err, ErrUnknown)
		}
		return nil
	})
}

// hold lists a tunnel for all processes, for as long as it lasts.
func (h *Hub) hold(c *models.Connector, socket net.Conn) {
	l := &line{Session: tunnel.Open(socket), row: models.Row{ID: models.NewID(), WorkspaceID: c.WorkspaceID}, seed: tunnel.NewSeed()}
	defer l.Close()
	if h.keep(l, func() { h.tend(c, l) }) {
		<-l.Done()
	}
}

func (h *Hub) tend(c *models.Connector, l *line) {
	defer l.Close()
	row, log := &models.Tunnel{Row: l.row, Connector: c.Name, Holder: h.Address}, slog.With("connector", c.Name)
	write := func(change func(*models.Tx) error) error {
		return h.store.Write(context.Background(), models.Actor{Workspace: c.WorkspaceID}, change)
	}
	if err := write(func(tx *models.Tx) error { return list(tx, c, row, l.seed) }); err != nil {
		log.Warn("connector turned away", "error", err)
		return
	}
	h.mu.Lock()
	l.listed = true
	h.mu.Unlock()
	log.Info("connector connected", "version", c.Version)
	defer func() {
		log.Info("connector disconnected")
		_ = write(func(tx *models.Tx) error { return tx.All().Delete(row).Error }) // or else it lapses
	}()
	for rechecks, renewals := time.Tick(recheckEvery), time.Tick(renewEvery); ; {
		var err error
		select {
		case <-l.Done():
			return
		case <-rechecks:
			err = h.recheck(h.life, c.WorkspaceID)
		case <-renewals:
			err = write(func(tx *models.Tx) error { return renew(tx, c, row) })
		}
		if errors.Is(err, ErrUnknown) {
			return
		} else if err != nil && h.life.Err() == nil {
			log.Warn("tend a tunnel", "error", err)
		}
	}
}

// noteSeen also waits for a revocation that is under way, and then fails.
func noteSeen(tx *models.Tx, c *models.Connector) error {
	c.SeenAt = tx.Now
	if valid, err := models.Update(tx, c, []string{"seen_at", "version"}, "key_hash = ?", c.KeyHash); !valid {
		return cmp.Or(err, ErrUnknown)
	}
	return nil
}

func list(tx *models.Tx, c *models.Connector, row *models.Tunnel, seed []byte) error {
	if err := noteSeen(tx, c); err != nil {
		return err
	}
	newest := tx.Where("connector = ? AND until > ?", c.Name, tx.Now).Model(&models.Tunnel{}).Select("id").Order("id DESC").Limit(mostTunnels - 1)
	row.Sealed, row.Until = tx.Seal(row.ID, seed), tx.Now.Add(rowLife)
	return cmp.Or(tx.Where("connector = ? AND id NOT IN (?)", c.Name, newest).Delete(&models.Tunnel{}).Error, models.Insert(tx, row))
}

func renew(tx *models.Tx, c *models.Connector, row *models.Tunnel) error {
	if err := noteSeen(tx, c); err != nil {
		return err
	}
	row.Until = tx.Now.Add(rowLife)
	if there, err := models.Update(tx, row, []string{"until"}, ""); !there {
		return cmp.Or(err, ErrUnknown)
	}
	return nil
}
