title: Oracle
kind: sql
engine: oracle
category: data
description:
  en: Ask questions of an Oracle database.
  de: Fragen an eine Datenbank in Oracle stellen.
guide:
  en: |
    Make a login that can only read what people may ask about:

    ```sql
    CREATE USER errand_reader IDENTIFIED BY "…";
    GRANT CREATE SESSION TO errand_reader;
    GRANT READ ON sales.orders TO errand_reader;
    ```

    A login that may do more must confirm each query.
  de: |
    Lege einen Login an, der nur lesen kann, wonach gefragt werden darf:

    ```sql
    CREATE USER errand_reader IDENTIFIED BY "…";
    GRANT CREATE SESSION TO errand_reader;
    GRANT READ ON sales.orders TO errand_reader;
    ```

    Ein Login, der mehr darf, muss jede Abfrage bestätigen.
examples:
  - en: Which ten customers ordered the most last quarter?
    de: Welche zehn Kunden haben im letzten Quartal am meisten bestellt?
  - en: Give me all unpaid invoices as a file.
    de: Gib mir alle unbezahlten Rechnungen als Datei.
data:
  en: The database gets SQL statements, and the caller's email where a saved query uses it.
  de: Die Datenbank erhält SQL-Anweisungen, und die E-Mail-Adresse der fragenden Person, wo eine gespeicherte Abfrage sie verwendet.
