title: PostgreSQL
kind: sql
engine: postgresql
category: data
description:
  en: Ask questions of a PostgreSQL database.
  de: Fragen an eine Datenbank in PostgreSQL stellen.
guide:
  en: |
    Make a login that can only read what people may ask about:

    ```sql
    CREATE ROLE errand_reader LOGIN PASSWORD '…';
    GRANT USAGE ON SCHEMA public TO errand_reader;
    GRANT SELECT ON ALL TABLES IN SCHEMA public TO errand_reader;
    ```

    A superuser, or a login with rights to the server's files, must confirm each query.
  de: |
    Lege einen Login an, der nur lesen kann, wonach gefragt werden darf:

    ```sql
    CREATE ROLE errand_reader LOGIN PASSWORD '…';
    GRANT USAGE ON SCHEMA public TO errand_reader;
    GRANT SELECT ON ALL TABLES IN SCHEMA public TO errand_reader;
    ```

    Ein Superuser oder ein Login mit Rechten an den Dateien des Servers muss jede Abfrage bestätigen.
examples:
  - en: Which ten customers ordered the most last quarter?
    de: Welche zehn Kunden haben im letzten Quartal am meisten bestellt?
  - en: Give me all unpaid invoices as a file.
    de: Gib mir alle unbezahlten Rechnungen als Datei.
data:
  en: The database gets SQL statements, and the caller's email where a saved query uses it.
  de: Die Datenbank erhält SQL-Anweisungen, und die E-Mail-Adresse der fragenden Person, wo eine gespeicherte Abfrage sie verwendet.
