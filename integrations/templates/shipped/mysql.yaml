title: MySQL
kind: sql
engine: mysql
category: data
description:
  en: Ask questions of a MySQL or MariaDB database.
  de: Fragen an eine Datenbank in MySQL oder MariaDB stellen.
guide:
  en: |
    Make a login that can only read what people may ask about:

    ```sql
    CREATE USER errand_reader IDENTIFIED BY '…';
    GRANT SELECT, SHOW VIEW ON sales.* TO errand_reader;
    ```

    A login with SUPER or FILE must confirm each query.
  de: |
    Lege einen Login an, der nur lesen kann, wonach gefragt werden darf:

    ```sql
    CREATE USER errand_reader IDENTIFIED BY '…';
    GRANT SELECT, SHOW VIEW ON sales.* TO errand_reader;
    ```

    Ein Login mit SUPER oder FILE muss jede Abfrage bestätigen.
examples:
  - en: Which ten customers ordered the most last quarter?
    de: Welche zehn Kunden haben im letzten Quartal am meisten bestellt?
  - en: Give me all unpaid invoices as a file.
    de: Gib mir alle unbezahlten Rechnungen als Datei.
data:
  en: The database gets SQL statements, and the caller's email where a saved query uses it.
  de: Die Datenbank erhält SQL-Anweisungen, und die E-Mail-Adresse der fragenden Person, wo eine gespeicherte Abfrage sie verwendet.
