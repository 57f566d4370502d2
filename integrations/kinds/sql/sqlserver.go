package sql

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"time"

	mssql "github.com/microsoft/go-mssqldb"
	"github.com/microsoft/go-mssqldb/msdsn"

	"errand/models"
)

func sqlServerEngine() engine {
	return engine{
		connect: connectSQLServer, answer: sqlServerAnswer, tables: sqlServerTables, columns: sqlServerColumns, reusesMarks: true,
		bind: func(n int, v value) (string, any) {
			mark := "@p" + strconv.Itoa(n)
			switch {
			case v.null: // a bound one has a type, to which ISNULL would cut its other value
				mark = "NULL"
			case v.ValueType == models.NumberValue:
				mark = "CAST(" + mark + " AS " + v.decimal() + ")"
			case v.ValueType == models.DateValue:
				mark = "CAST(" + mark + " AS DATE)"
			}
			return mark, v.plain()
		},
		// It has no read-only transaction, so every right to write is unchecked.
		rights: func(ctx context.Context, l *link, _ bool) (held rights, err error) {
			held.unchecked, err = l.listed(ctx, sqlServerWrites)
			return held, err
		},
		grant: func(database string) string {
			return "CREATE LOGIN errand_reader WITH PASSWORD = '…'; USE " + quoted(database, "[", "]") + "; " +
				"CREATE USER errand_reader FOR LOGIN errand_reader; ALTER ROLE db_datareader ADD MEMBER errand_reader;"
		},
	}
}

// connectSQLServer signs in with NTLM if the name is DOMAIN\user.
func connectSQLServer(ctx context.Context, l *link) (session, error) {
	// Even so the driver encrypts the login if it can, and everything if the server insists.
	config, err := msdsn.Parse("server=tcp:-;encrypt=false;trustservercertificate=true")
	if err != nil {
		return nil, err
	}
	config.Host, config.Port, config.Database, config.User, config.Password = l.Host, uint64(l.Port), l.Name, l.conn.Keys.Username, l.conn.Keys.Secret
	config.AppName, config.DisableRetry, config.TLSConfig.ServerName = "Errand", true, l.Host
	if !l.conn.Database.Plain {
		config.Encryption, config.TLSConfig, config.TrustServerCertificate = msdsn.EncryptionRequired, l.tls(), false
	}
	connector := mssql.NewConnectorConfig(config)
	connector.Dialer = l
	s, err := connectStandard(ctx, connector, sqlServerCell)
	// A batch goes on after an error, and would keep what its other statements did.
	s.beforeWrite, s.commit = "SET XACT_ABORT ON; BEGIN TRANSACTION", "WHILE @@TRANCOUNT > 0 COMMIT"
	return s, err
}

func sqlServerCell(typeName string, value any) cell {
	raw, isBytes := value.([]byte)
	at, isTime := value.(time.Time)
	number, isFloat := value.(float64)
	var id mssql.UniqueIdentifier
	switch {
	case isBytes && (typeName == "DECIMAL" || strings.HasSuffix(typeName, "MONEY")):
		return cell{exact, string(raw)}
	case isFloat && typeName == "REAL": // the driver has widened it, which adds digits
		return usualCell(float32(number))
	case typeName == "UNIQUEIDENTIFIER" && id.Scan(value) == nil:
		return cell{words, id.String()}
	case isTime && typeName == "DATE":
		return cell{words, at.Format(time.DateOnly)}
	case isTime && typeName == "TIME":
		return cell{words, at.Format("15:04:05.9999999")}
	case isTime && typeName == "DATETIMEOFFSET":
		return cell{words, at.Format(zoned)}
	}
	return usualCell(value)
}

func sqlServerAnswer(err error) (said answer, ok bool) {
	const fatal = 20
	failure, ok := errors.AsType[mssql.Error](err)
	if !ok {
		return said, false
	}
	if said.words = failure.Message; failure.Class >= fatal {
		said.about = cutOff
	}
	// A database that cannot be opened is followed by a failed login.
	for _, one := range append(failure.All, failure) {
		switch one.Number {
		case 4060, 4063:
			return answer{badDatabase, one.Message}, true
		case 18452, 18456, 18470, 18486, 18487, 18488:
			said.about = badLogin
		}
	}
	return said, true
}

// A statement can name any database that the login may enter, and its rights there cannot be seen from here.
const sqlServerWrites = `
SELECT TOP 4 name FROM (
  SELECT permission_name AS name FROM (
    SELECT permission_name COLLATE DATABASE_DEFAULT AS permission_name FROM fn_my_permissions(NULL, 'SERVER')
    UNION SELECT permission_name COLLATE DATABASE_DEFAULT FROM fn_my_permissions(NULL, 'DATABASE')
    UNION SELECT permission_name COLLATE DATABASE_DEFAULT FROM sys.database_permissions
    WHERE state IN ('G', 'W') AND major_id >= 0 AND grantee_principal_id IN (SELECT principal_id FROM sys.user_token)
      AND NOT (class = 1 AND permission_name = 'EXECUTE' AND OBJECT_NAME(major_id) LIKE '%diagram%')
  ) granted WHERE permission_name NOT LIKE 'VIEW %' AND permission_name NOT IN ('SELECT', 'CONNECT', 'CONNECT SQL', 'SHOWPLAN', 'UNMASK')
  UNION SELECT 'CONTROL ON ' + name COLLATE DATABASE_DEFAULT FROM sys.schemas
  WHERE principal_id IN (SELECT principal_id FROM sys.user_token) AND schema_id IN (SELECT schema_id FROM sys.objects)
  UNION SELECT 'CONTROL ON ' + name COLLATE DATABASE_DEFAULT FROM sys.objects WHERE principal_id IN (SELECT principal_id FROM sys.user_token)
  UNION SELECT 'CONNECT ON ' + name COLLATE DATABASE_DEFAULT FROM sys.databases WHERE database_id > 4 AND name <> DB_NAME() AND HAS_DBACCESS(name) = 1
) held`

const sqlServerTables = `
SELECT TOP 2000 s.name, o.name, CAST(p.value AS nvarchar(4000))
FROM sys.objects o JOIN sys.schemas s ON s.schema_id = o.schema_id
LEFT JOIN sys.extended_properties p ON p.class = 1 AND p.major_id = o.object_id AND p.minor_id = 0 AND p.name = 'MS_Description'
WHERE o.type IN ('U', 'V') AND o.is_ms_shipped = 0 AND (LOWER(s.name + '.' + o.name) LIKE :pattern ESCAPE '!'
  OR o.object_id IN (SELECT object_id FROM sys.columns WHERE LOWER(name) LIKE :pattern ESCAPE '!')
  OR o.object_id IN (SELECT major_id FROM sys.extended_properties
    WHERE class = 1 AND name = 'MS_Description' AND LOWER(CAST(value AS nvarchar(4000))) LIKE :pattern ESCAPE '!'))
ORDER BY CASE WHEN LOWER(s.name + '.' + o.name) LIKE :pattern ESCAPE '!' THEN 0 ELSE 1 END, LEN(o.name), s.name, o.name`

const sqlServerColumns = `
SELECT c.name, TYPE_NAME(c.system_type_id) + CASE WHEN c.system_type_id IN (106, 108) THEN CONCAT('(', c.precision, ',', c.scale, ')') ELSE '' END,
  CAST(p.value AS nvarchar(4000)), CASE WHEN c.is_nullable = 1 THEN 'YES' ELSE 'NO' END,
  (SELECT 'YES' FROM sys.indexes i JOIN sys.index_columns k ON k.object_id = i.object_id AND k.index_id = i.index_id
    WHERE i.object_id = c.object_id AND i.is_primary_key = 1 AND k.column_id = c.column_id),
  (SELECT TOP 1 OBJECT_SCHEMA_NAME(f.referenced_object_id) + '.' + OBJECT_NAME(f.referenced_object_id) + '.' + COL_NAME(f.referenced_object_id, f.referenced_column_id)
    FROM sys.foreign_key_columns f WHERE f.parent_object_id = c.object_id AND f.parent_column_id = c.column_id)
FROM sys.columns c
LEFT JOIN sys.extended_properties p ON p.class = 1 AND p.major_id = c.object_id AND p.minor_id = c.column_id AND p.name = 'MS_Description'
WHERE c.object_id = OBJECT_ID(QUOTENAME(:owner) + '.' + QUOTENAME(:name)) ORDER BY c.column_id`
